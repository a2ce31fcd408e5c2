package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.SharedCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** What happens by itself when a replica, an engine or a node fails. */
public final class HealingCases {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.FOUR_NODES;

    private final Cluster cluster = SHARED.get();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplicaThatDiesOrHangsIsDroppedAndCatchesUpWithNoClientError(boolean hangs) {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node client = volume.holders().get(0);
        Ledger ledger = Ledger.filled(volume.attach(client), SIZE);
        // The local replica, because reads come from it.
        VolumeInfo.ReplicaInfo failing = volume.replicaOn(client);
        Pid server = client.replicaServer();

        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            writer.awaitProgress();
            if (hangs) {
                server.freeze();
            } else {
                server.kill();
            }
            Await.until("the drop", () -> !volume.events("replica.failed").isEmpty());
            writer.awaitProgress();
            server.thaw();
            volume.awaitHealthy();
            writer.awaitProgress();
        }

        assertThat(volume.info().replicas())
                .extracting(VolumeInfo.ReplicaInfo::id)
                .contains(failing.id());
        ledger.assertIntact(volume.uri());
        volume.assertReplicasIdentical();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEngineThatDiesOrHangsIsReplacedUnnoticed(boolean hangs) {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node client = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(client), SIZE);
        VolumeInfo before = volume.info();
        Pid engine = client.engine().orElseThrow();

        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            writer.awaitProgress();
            if (hangs) {
                engine.freeze();
            } else {
                engine.kill();
            }
            engine.awaitEnd();
            writer.awaitProgress();
        }

        assertThat(volume.info().attachment()).isEqualTo(before.attachment());
        assertThat(volume.info().replicas()).isEqualTo(before.replicas());
        volume.assertReplicasIdentical();
    }

    @Test
    void aDetachedVolumeWaitsForABriefAbsenceAndIsRebuiltAfterALongOne() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node away = volume.holders().get(0);
        Ledger ledger = Ledger.filled(volume.attach(away), SIZE);
        volume.detach();
        VolumeInfo before = volume.info();

        away.powerOff();
        cluster.awaitReachable(away, false);
        cluster.revive();

        assertThat(volume.info().withoutMeasurements()).isEqualTo(before.withoutMeasurements());
        assertThat(volume.operations(OperationKind.REBUILD)).isEmpty();

        away.powerOff();
        cluster.set("replenishAfterSeconds", 1);
        volume.awaitDropped(away);
        volume.await("to be rebuilt", info -> info.health() == Health.HEALTHY);

        assertThat(volume.info().state()).isEqualTo(VolumeState.DETACHED);
        ledger.assertIntact(volume.attach(volume.holders().get(0)));
        volume.assertReplicasIdentical();
    }

    @Test
    void silentAgentsChangeNoAttachedVolumeAndManyOfThemPauseReplacement() {
        Volume served = cluster.createVolume("served", SIZE, 4);
        Volume single = cluster.createVolume("single", SIZE, 1);
        Node client = single.holders().get(0);
        single.attach(client);
        List<Node> silent = cluster.nodes().stream()
                .filter(node -> !node.equals(client))
                .limit(2)
                .toList();

        try (VerifyingWriter writer = VerifyingWriter.start(served.attach(client), new Ledger(SIZE))) {
            VolumeInfo before = served.info();
            cluster.set("replenishAfterSeconds", 0);
            silent.forEach(Node::kill);
            silent.forEach(node -> cluster.awaitReachable(node, false));
            single.setReplicaCount(2);

            single.awaitWaitingOn("More than a third of the nodes are unreachable");
            writer.awaitProgress();
            VolumeInfo after = served.info();
            assertThat(after.health()).isEqualTo(Health.DEGRADED);
            assertThat(after)
                    .usingRecursiveComparison()
                    .ignoringFields("health", "conditions", "replicas.unreachableSince", "usedBytes", "io")
                    .isEqualTo(before);
        }

        silent.get(0).start();
        single.awaitHealthy();
    }

    @Test
    void aRebuildWithoutRoomSaysWhyAndStartsWhenThereIsSome() {
        Volume volume = cluster.createVolume("data", Size.gibibytes(4), 1);
        Volume hog = cluster.createVolume("hog", Size.gibibytes(17), 3);
        volume.attach(cluster.node(1));
        volume.setReplicaCount(2);

        volume.awaitWaitingOn("No node can take another replica");
        hog.holders().forEach(node -> assertThat(volume.info().waitingOn()).contains(node + ": only 3Gi free"));

        hog.delete();
        volume.awaitHealthy();
    }
}
