package benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Together;
import system.harness.Volume;
import system.snapshots.Content;

/** A whole scrub of three replicas, half of whose data is in a snapshot, beside one {@code openssl dgst} for each replica's files. */
record ScrubSpeed(Cluster cluster, Size size, int rounds) {
    void measure(Report report) {
        Volume volume = cluster.createVolume("scrub", size, 3);
        Size half = new Size(size.bytes() / 2);
        Ledger.filled(volume.attach(volume.holders().get(0)), half);
        Content content = new Content(volume);
        content.snapshot("half");
        content.io(LongStream.range(0, half.bytes() >> 20)
                .mapToObj(mib -> "write -P 7 " + (half.bytes() + (mib << 20)) + " 1M")
                .toArray(String[]::new));
        List<List<Path>> chains = content.chains();
        Samples ours = new Samples();
        Samples openssl = new Samples();
        for (int round = 0; round < rounds; round++) {
            OperationInfo scrub =
                    cluster.succeed(cluster.api().scrub(volume.name(), new ScrubRequest(null), Cluster.WAIT));
            ours.add(Duration.between(scrub.startedAt(), scrub.endedAt()));
            openssl.time(() -> Together.run(
                    chains.size(),
                    replica -> cluster.sandbox()
                            .run(Stream.concat(Stream.of("openssl", "dgst", "-sha256"), chains.get(replica).stream())
                                    .toArray())));
        }
        JsonNode last = volume.events("scrub.completed").get(rounds - 1).data();
        volume.detach();
        volume.delete();
        report.atLeast(
                "scrub / openssl dgst",
                openssl.median() / ours.median(),
                0.7,
                "x",
                size + " in " + ours + " / " + openssl);
        Size fetched = new Size(last.path("fetchedBytes").asLong());
        Size hashed = new Size(last.path("hashedBytes").asLong());
        report.atMost(
                "scrub, bytes sent / bytes hashed",
                100.0 * fetched.bytes() / hashed.bytes(),
                0.1,
                "%",
                fetched + " / " + hashed);
    }
}
