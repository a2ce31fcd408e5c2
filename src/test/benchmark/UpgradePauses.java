package benchmark;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Version;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Releases;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** What an upgrade of every node costs the clients of many attached volumes, beside their pauses without one. */
final class UpgradePauses {
    private static final Size SIZE = Size.mebibytes(4);
    private static final Duration REST = Duration.ofMillis(100);

    private UpgradePauses() {}

    static void measure(Cluster cluster, int count, Report report) {
        Releases releases = new Releases(cluster);
        Version next = releases.later(0, 1);
        releases.install(next, cluster.nodes().stream().map(Object::toString).toArray(String[]::new));
        releases.awaitReported(next);
        Map<Volume, Ledger> ledgers = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            Volume volume = cluster.createVolume("upgraded-" + i, SIZE, 3);
            ledgers.put(
                    volume,
                    Ledger.filled(
                            volume.attach(cluster.node(1 + i % cluster.nodes().size())), SIZE));
        }
        Samples calm = pausesDuring(ledgers, () -> {});
        Samples whole = new Samples();
        Samples pauses = pausesDuring(
                ledgers,
                () -> whole.time(() -> cluster.succeed(cluster.api()
                        .cluster()
                        .upgrade(
                                new UpgradeRequest(next, null, null, null),
                                ChangeOptions.waiting(Duration.ofMinutes(10))))));

        ledgers.forEach((volume, ledger) -> ledger.assertIntact(volume.uri()));
        cluster.nodes().forEach(node -> releases.assertRuns(node, next));
        long copies = ledgers.keySet().stream()
                .mapToLong(volume -> volume.events("rebuild.started").size()
                        + (long) volume.events("replica.resync-started").size())
                .sum();
        report.atMost(
                "longest pause, upgrade of " + count,
                pauses.longest(),
                2,
                "s",
                "each volume's longest " + pauses + " / no upgrade " + calm + "; the upgrade took "
                        + Math.round(whole.median()) + " s");
        report.atMost("copied in the upgrade", (double) copies * SIZE.bytes(), 0, "B", "");
    }

    private static Samples pausesDuring(Map<Volume, Ledger> ledgers, Runnable work) {
        List<VerifyingWriter> writers = ledgers.entrySet().stream()
                .map(each -> VerifyingWriter.start(each.getKey().uri(), each.getValue(), REST))
                .toList();
        // They run side by side, so waiting for each in turn would only take longer.
        writers.get(writers.size() - 1).awaitProgress();
        work.run();
        Samples pauses = new Samples();
        for (VerifyingWriter writer : writers) {
            writer.close();
            pauses.add(writer.longestPause());
        }
        return pauses;
    }
}
