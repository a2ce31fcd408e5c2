package benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Size;
import java.time.Duration;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Volume;

/**
 * A whole rebuild, from the start of its operation to its end, beside {@code qemu-img convert} from the same source's export to an
 * empty replica on the same target node. Both end with a flush.
 */
final class RebuildSpeed {
    static final Size SPARSE = Size.gibibytes(100);

    private final Cluster cluster;
    private final int dataMiB;
    private final int rounds;

    RebuildSpeed(Cluster cluster, int dataMiB, int rounds) {
        this.cluster = cluster;
        this.dataMiB = dataMiB;
        this.rounds = rounds;
    }

    void measure(Report report) {
        measure("rebuild", Size.mebibytes(dataMiB), report);
        measure("sparse rebuild", SPARSE, report);
    }

    private void measure(String what, Size size, Report report) {
        Volume volume = cluster.createVolume("rebuild", size, 2);
        Node source = volume.holders().get(0);
        Ledger ledger = Ledger.scattered(volume.attach(source), dataMiB, size);
        Samples ours = new Samples();
        Samples convert = new Samples();
        for (int round = 0; round < rounds; round++) {
            volume.setReplicaCount(3);
            OperationInfo rebuild = cluster.succeed(volume.awaitRunning(OperationKind.REBUILD));
            ours.add(Duration.between(rebuild.startedAt(), rebuild.endedAt()));
            Node target = volume.holders().get(2);
            volume.setReplicaCount(2);
            volume.awaitHealthy();

            Volume empty = cluster.createVolume("target", size, cluster.nodes().size());
            empty.attach(target);
            String from = export(volume, source);
            String to = export(empty, target);
            convert.time(() -> cluster.sandbox()
                    .run(
                            "qemu-img",
                            "convert",
                            "-n",
                            "--target-is-zero",
                            "-t",
                            "writeback",
                            "-f",
                            "raw",
                            "-O",
                            "raw",
                            from,
                            to));
            empty.detach();
            empty.delete();
        }
        ledger.assertIntact(volume.uri());
        volume.detach();
        volume.delete();
        report.atLeast(
                what + " / qemu-img convert",
                convert.median() / ours.median(),
                0.9,
                "x",
                Size.mebibytes(dataMiB) + " of " + size + " in " + ours + " / " + convert);
    }

    static String export(Volume volume, Node node) {
        ReplicaId replica = volume.replicaOn(node).id();
        JsonNode endpoint = volume.events("internal.engine.replica-exported").stream()
                .map(event -> event.data().path("endpoint"))
                .filter(each -> each.path("replicaId").asText().equals(replica.value()))
                .reduce((earlier, later) -> later)
                .orElseThrow();
        return "nbd://%s:%d/%s"
                .formatted(
                        endpoint.path("host").asText(),
                        endpoint.path("port").asInt(),
                        Endpoint.exportName(replica, volume.info().epoch()));
    }
}
