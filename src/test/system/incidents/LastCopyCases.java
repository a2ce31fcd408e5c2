package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Incidents in which the last good copy was at stake. */
public final class LastCopyCases {
    private static final Size SIZE = Size.mebibytes(16);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.FOUR_NODES;

    private final Cluster cluster = SHARED.get();

    @Test
    void linstor130TheOnlyFullCopyIsNotRemovedWhileASecondIsSyncing() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        ReplicaId only = volume.info().replicas().get(0).id();
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        cluster.set("rebuildMiBPerSecond", 1);
        volume.setReplicaCount(2);
        volume.awaitMidCopy();

        assertThat(Cluster.refusalOf(() -> volume.removeReplica(only))).isEqualTo("last-replica");

        cluster.set("rebuildMiBPerSecond", 0);
        volume.awaitHealthy();
        volume.removeReplica(only);
        ledger.assertIntact(volume.uri());
    }

    @Test
    void longhorn7425APartialCopyIsNeverSalvagedAndGoodCopiesAreKept() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        List<Node> holders = volume.holders();
        Node client = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(client), SIZE);
        VolumeInfo.ReplicaInfo older = volume.replicaOn(holders.get(0));
        cluster.set("rebuildMiBPerSecond", 1);
        cluster.set("replenishAfterSeconds", 0);
        holders.get(0).powerOff();
        OperationInfo rebuild = volume.awaitMidCopy();
        assertThat(volume.replicas(ReplicaState.FAILED))
                .extracting(VolumeInfo.ReplicaInfo::id)
                .containsExactly(older.id());

        cluster.set("holdIoSeconds", 0);
        holders.get(1).powerOff();
        volume.awaitFaulted();

        assertThat(cluster.awaitEnd(rebuild).state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(Cluster.refusalOf(() -> salvage(volume, rebuild.replicaId(), true)))
                .isEqualTo("replica-not-found");
        assertThat(volume.file(older)).exists();

        cluster.set("rebuildMiBPerSecond", 0);
        cluster.revive();
        volume.awaitHealthy();
        assertThat(ledger.lostFlushedWrites(volume.attach(client))).isEmpty();
    }

    @Test
    void longhorn8659AfterAllFailOnlyTheLastInSyncReplicaRecoversTheVolume() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        List<Node> holders = volume.holders();
        Node client = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(client), SIZE);
        // The newest is neither first nor last in the list, and its file is made to look the oldest.
        Node newest = holders.get(1);
        failInTurn(volume, ledger, List.of(holders.get(0), holders.get(2)), newest);
        Unchecked.run(() -> Files.setLastModifiedTime(
                volume.file(volume.replicaOn(newest)), java.nio.file.attribute.FileTime.fromMillis(0)));

        assertThat(Cluster.refusalOf(() -> volume.beginAttach(client))).isEqualTo("volume-faulted");
        volume.awaitWaitingOn("The return of an in-sync replica, on " + newest);

        newest.start();
        volume.await("to recover", info -> info.health() == Health.DEGRADED);
        assertThat(volume.holders()).containsExactly(newest);
        assertThat(ledger.lostFlushedWrites(volume.attach(client))).isEmpty();
    }

    @Test
    void anOutOfDateReplicaIsUsedOnlyOnARecordedCommandThatAcceptsTheLoss() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        List<Node> holders = volume.holders();
        Node client = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(client), SIZE);
        ReplicaId older = volume.replicaOn(holders.get(0)).id();
        failInTurn(volume, ledger, holders.subList(0, 1), holders.get(1));

        assertThatThrownBy(() -> salvage(volume, older, false))
                .hasMessageContaining("This may lose: Every write since " + older);
        assertThat(volume.info().health()).isEqualTo(Health.FAULTED);

        salvage(volume, older, true);

        assertThat(volume.events("volume.salvaged")).singleElement().satisfies(event -> {
            assertThat(event.actor().value()).isEqualTo("admin");
            assertThat(event.data().path("mayBeLost").asText())
                    .contains(holders.get(1).toString());
        });
        cluster.revive();
        assertThat(ledger.lostFlushedWrites(volume.attach(client)))
                .isNotEmpty()
                .allMatch(block -> block.contains("has version"));
        assertThat(volume.holders()).containsExactly(holders.get(0));
    }

    /** Leaves each replica with other data than the next, and the volume faulted. Only the last one's node stays down. */
    private static void failInTurn(Volume volume, Ledger ledger, List<Node> earlier, Node last) {
        volume.cluster().set("rebuildsPerNode", 0);
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            for (Node node : earlier) {
                node.replicaServer().kill();
                volume.awaitDropped(node);
                writer.awaitProgress();
            }
        }
        volume.cluster().set("holdIoSeconds", 0);
        last.powerOff();
        volume.awaitFaulted();
    }

    private void salvage(Volume volume, ReplicaId replica, boolean acceptLoss) {
        cluster.succeed(cluster.api().salvage(volume.name(), new SalvageRequest(replica, acceptLoss), Cluster.WAIT));
    }
}
