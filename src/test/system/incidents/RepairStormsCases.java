package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order.CopyReplica;
import dev.holdfast.commands.value.Size;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.SharedCluster;
import system.harness.Volume;

/** Incidents in which repairs piled up, or never stopped. */
public final class RepairStormsCases {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_ZONES;

    private final Cluster cluster = SHARED.get();
    private final AgentProxy proxy = cluster.proxy();

    @Test
    void longhorn2460AfterARebootEveryRebuildRunsWithinTheLimit() {
        Map<Volume, Ledger> volumes = new LinkedHashMap<>();
        for (int i = 0; i < 7; i++) {
            Volume volume = cluster.createVolume("data-" + i, SIZE, 3);
            volumes.put(volume, Ledger.filled(volume.attach(cluster.node(1)), SIZE));
        }
        cluster.set("rebuildsPerNode", 0);
        long before = cluster.server().database().eventCount();
        Hold copies = proxy.holdOrders(AgentProxy.ofType(CopyReplica.class));
        cluster.node(3).powerOff();
        volumes.keySet().forEach(volume -> volume.awaitDropped(cluster.node(3)));
        cluster.node(3).start();
        // Otherwise they would catch up.
        volumes.keySet()
                .forEach(volume ->
                        volume.removeReplica(volume.replicaOn(cluster.node(3)).id()));
        cluster.set("rebuildsPerNode", 2);

        copies.await(2);
        Await.until(
                "five to wait for a slot",
                () -> cluster.api().volumes().stream()
                                .filter(volume ->
                                        String.valueOf(volume.waitingOn()).contains("no free rebuild slot"))
                                .count()
                        == 5);
        copies.release();

        volumes.forEach((volume, ledger) -> {
            volume.awaitHealthy();
            ledger.assertIntact(volume.uri());
        });
        assertThat(mostSlotsHeldAfter(before)).isEqualTo(2);
    }

    @Test
    void longhorn4761ZonesAndTheAttachedNodeDoNotUndoEachOther() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        // A replica here would be local, but in the zone of another.
        Node client = volume.bystander();
        volume.attach(client);
        volume.setReplicaCount(3);
        volume.awaitHealthy();
        volume.setReplicaCount(2);
        volume.awaitHealthy();
        cluster.awaitNoLeaks();
        long events = cluster.server().database().eventCount();

        proxy.awaitHeartbeats(client, 5);

        assertThat(cluster.server().database().eventCount()).isEqualTo(events);
        assertThat(volume.holders()).containsExactlyInAnyOrder(client, cluster.node(3));
    }

    @Test
    void longhorn7127ARebuildThatKeepsFailingBacksOffAndLeavesNothingBehind() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Node target = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(volume.holders().get(0)), SIZE);
        Hold copy = proxy.holdOrders(AgentProxy.ofType(CopyReplica.class));
        volume.setReplicaCount(3);

        for (int attempt = 1; attempt <= 2; attempt++) {
            OrderId held = copy.await().id();
            Hold next = proxy.holdOrders(
                    each -> each.order() instanceof CopyReplica && !each.id().equals(held));
            OperationInfo rebuild = volume.awaitRunning(OperationKind.REBUILD);
            assertThat(target.replicas()).hasSize(1);
            target.replicaServer().kill();
            copy.release();
            assertThat(cluster.awaitEnd(rebuild).reason().code()).isEqualTo(Reason.Code.ORDER_FAILED);
            copy = next;
        }
        copy.release();
        volume.awaitHealthy();

        List<OperationInfo> rebuilds = volume.operations(OperationKind.REBUILD);
        assertThat(Duration.between(rebuilds.get(0).endedAt(), rebuilds.get(1).startedAt()))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(Duration.between(rebuilds.get(1).endedAt(), rebuilds.get(2).startedAt()))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(4));
        assertThat(target.replicas()).hasSize(1);
        ledger.assertIntact(volume.uri());
    }

    private int mostSlotsHeldAfter(long position) {
        int held = 0;
        int most = 0;
        for (EventInfo event : cluster.api().events(null)) {
            if (event.position() > position && event.type().contains("node.slot-")) {
                held += event.type().contains("reserved") ? 1 : -1;
                most = Math.max(most, held);
            }
        }
        return most;
    }
}
