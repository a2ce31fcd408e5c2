package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ClusterClient;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Program;
import system.harness.SharedCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Nodes are patched one after another, while their volumes are in use. */
final class MaintenanceIT {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(4));

    private final Cluster cluster = SHARED.get();
    private final ClusterClient api = cluster.api().cluster();

    @Test
    void ofTwoNodesThatShareAVolumeOneWaitsUntilTheOtherIsBackAndWhole() {
        cluster.set("replenishAfterSeconds", 0);
        Volume data = cluster.createVolume("data", SIZE, 3);
        List<Node> holders = data.holders();
        Ledger ledger = Ledger.filled(data.attach(holders.get(0)), SIZE);
        Program dryRun = cluster.cli("node", "maintenance", holders.get(0), "--dry-run");
        assertThat(dryRun.awaitExit()).isEqualTo(4);
        assertThat(dryRun.output()).contains("data to be detached or moved");
        assertThat(Cluster.refusalOf(() ->
                        api.startMaintenance(holders.get(1).name(), List.of(new VolumeName("typo")), Cluster.WAIT)))
                .isEqualTo("volume-not-found");

        OperationInfo asked = api.startMaintenance(holders.get(1).name(), List.of(), ChangeOptions.NO_WAIT);
        OperationInfo askedToo = api.startMaintenance(holders.get(2).name(), List.of(), ChangeOptions.NO_WAIT);
        Node first = Await.present(
                "a node to be let go",
                () -> holders.stream().filter(this::isInMaintenance).findFirst());
        OperationInfo waiting = first.equals(holders.get(1)) ? askedToo : asked;
        Node second = cluster.node(new NodeName(waiting.target()));
        Await.until(
                "the other to wait for it",
                () -> cluster.api().operation(waiting.id(), Duration.ZERO).waitingOn(),
                words -> String.valueOf(words).contains("the maintenance of " + first));
        assertThat(cluster.cli("node", "list").succeed()).containsPattern(first + " +maintenance");
        assertThat(Cluster.refusalOf(() -> data.move(first))).isEqualTo("node-leaving");
        assertThat(Cluster.refusalOf(() -> api.drain(first.name(), Cluster.WAIT)))
                .isEqualTo("node-leaving");
        Volume other = cluster.createVolume("other", SIZE, 3);
        assertThat(other.holders()).doesNotContain(first);

        try (VerifyingWriter writer = VerifyingWriter.start(data.uri(), ledger)) {
            first.powerOff();
            cluster.awaitReachable(first, false);
            data.awaitWaitingOn("in maintenance");
            writer.awaitProgress();
            assertThat(data.operations(OperationKind.REBUILD)).isEmpty();
            assertThat(isInMaintenance(second)).isFalse();

            first.start();
            cluster.succeed(waiting);
            assertThat(data.holders()).hasSize(3);
            assertThat(isInMaintenance(first)).isFalse();
        }
        cluster.cli("node", "maintenance", second, "--end", "--reason", "no reboot needed")
                .succeed();

        assertThat(isInMaintenance(second)).isFalse();
        assertThat(cluster.cli("why", "node", second).succeed())
                .contains(
                        "asked to take " + second + " into maintenance",
                        "no reboot needed",
                        "The maintenance succeeded.");
        data.detach();
        data.assertReplicasHold(ledger, 3);
    }

    private boolean isInMaintenance(Node node) {
        return cluster.info(node).state() == NodeState.MAINTENANCE;
    }
}
