package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import java.util.ArrayList;
import java.util.List;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Unchecked;
import system.harness.Volume;

/** Many volumes of three replicas, attached to one node with real processes. Its baseline is the first few, one at a time. */
final class Crowd {
    private static final int CALLERS = 8;
    private static final int ALONE = 5;

    private final Cluster cluster;

    Crowd(Cluster cluster) {
        this.cluster = cluster;
    }

    /** It leaves them attached. */
    void measure(int volumes, Report report) {
        Wire.Target target = Wire.Target.of(cluster.server());
        new Callers(target, (wire, number) -> cluster.createVolume("crowd-" + number, Size.mebibytes(16), 3))
                .run(CALLERS, volumes);
        long before = storageBytes();
        Callers attaches = new Callers(target, (wire, number) -> attach(number));
        Callers.Outcome alone = attaches.run(1, Math.min(ALONE, volumes / 2));
        Callers.Outcome rest = attaches.run(CALLERS, volumes - alone.times().count());
        assertThat(cluster.api().volumes())
                .filteredOn(volume -> volume.name().value().startsWith("crowd-"))
                .allMatch(volume -> volume.health() == Health.HEALTHY && volume.attachment() != null);
        report.figure(
                "attaching " + volumes + " volumes",
                alone.seconds() + rest.seconds(),
                "s",
                Report.text("%.3f s each, %d at once / one alone %s", 1 / rest.perSecond(), CALLERS, alone.times()));
        long after = storageBytes();
        long agent = cluster.nodes().stream()
                .mapToLong(node -> node.agent().peakResidentBytes())
                .max()
                .orElseThrow();
        report.figure(
                "their storage processes' memory",
                after / 1e6,
                "MB",
                Report.text(
                        "%.1f MB each / %.0f MB with none attached; the largest agent peaked at %.0f MB",
                        (after - before) / 1e6 / volumes, before / 1e6, agent / 1e6));
        int busy = Math.max(1, volumes / 10);
        keepBusy(busy);
        report.atMost(
                "engine's peak memory",
                cluster.node(1).engine().orElseThrow().peakResidentBytes() / 1e6,
                256,
                "MB",
                volumes + " attachments, " + busy + " busy");
    }

    /** Half of them with the smallest usual request, and half with the largest. */
    private void keepBusy(int volumes) {
        List<String> command = new ArrayList<>(List.of(
                "fio",
                "--thread",
                "--ioengine=nbd",
                "--rw=randrw",
                "--iodepth=16",
                "--size=16m",
                "--time_based",
                "--runtime=10"));
        for (int number = 0; number < volumes; number++) {
            command.addAll(List.of(
                    "--name=" + number,
                    "--bs=" + (number % 2 == 0 ? "4k" : "1m"),
                    "--uri=" + cluster.volume("crowd-" + number).uri()));
        }
        cluster.sandbox().run(command.toArray());
    }

    private void attach(int number) {
        Volume volume = cluster.volume("crowd-" + number);
        Node node = cluster.node(1);
        cluster.succeed(cluster.api().attach(volume.name(), new AttachRequest(node.name(), null), Cluster.WAIT));
        Unchecked.run(() -> AttachTime.readFrom(volume.uri()));
    }

    private long storageBytes() {
        return cluster.nodes().stream()
                .flatMap(node -> node.storageProcesses().stream())
                .mapToLong(Pid::proportionalBytes)
                .sum();
    }
}
