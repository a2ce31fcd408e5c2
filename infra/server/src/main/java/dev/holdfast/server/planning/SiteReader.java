package dev.holdfast.server.planning;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.server.agent.Inventories;
import dev.holdfast.server.agent.Liveness;
import dev.holdfast.server.agent.Measurements;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;

/** Puts the views and the live measurements together into a {@link ClusterSnapshot}. */
@Singleton
public final class SiteReader {
    private final Liveness liveness;
    private final Measurements measurements;
    private final Inventories inventories;
    private final Planning planning;

    SiteReader(Liveness liveness, Measurements measurements, Inventories inventories, Planning planning) {
        this.liveness = liveness;
        this.measurements = measurements;
        this.inventories = inventories;
        this.planning = planning;
    }

    public ClusterSnapshot withVolumes(Views current) {
        return read(current, (cluster, nodes) -> true);
    }

    public ClusterSnapshot withoutVolumes(Views current) {
        return read(current, (cluster, nodes) -> false);
    }

    ClusterSnapshot forSagas(Views current) {
        return read(current, Sites::needsVolumes);
    }

    /** The cluster is read first, so that what a step began is never newer than the rest that the saga sees. */
    private ClusterSnapshot read(
            Views current, java.util.function.BiPredicate<ClusterState, List<NodeView>> needsVolumes) {
        ClusterSummary cluster = current.cluster().orElseThrow();
        List<NodeView> nodes = current.nodes();
        List<VolumeView> volumes =
                needsVolumes.test(cluster.state(), nodes) ? current.volumes("", Integer.MAX_VALUE) : List.of();
        List<ClusterSnapshot.Owed> owed = current.openOrders(Sites.leavers(cluster.state())).stream()
                .flatMap(open -> current
                        .node(open.nodeId())
                        .map(node -> new ClusterSnapshot.Owed(
                                node.node(), open.order().volumeId()))
                        .stream())
                .distinct()
                .toList();
        return Sites.of(
                new Sites.Stored(cluster, nodes, volumes, owed, current::operation),
                new Sites.Live(
                        Instant.now(),
                        liveness.listeningSince().orElse(null),
                        measurements::reportOf,
                        inventories::usageOf,
                        planning::waitingOn));
    }
}
