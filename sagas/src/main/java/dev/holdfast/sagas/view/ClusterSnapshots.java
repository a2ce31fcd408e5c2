package dev.holdfast.sagas.view;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the stored views into what the sagas of nodes and of the cluster take. */
public final class ClusterSnapshots {
    private static final Set<OperationKind> ENGINE_CHANGES =
            Set.of(OperationKind.ATTACH, OperationKind.RECONFIGURE, OperationKind.DETACH);

    /** What is measured, or held only in the server's memory. */
    public record Live(
            Instant now,
            @Nullable Instant listeningSince,
            Function<NodeId, Optional<NodeReport>> reports,
            BiFunction<NodeId, DiskId, Optional<Inventory.DiskUsage>> usage,
            Function<VolumeId, Optional<String>> repairsWaiting) {}

    private ClusterSnapshots() {}

    /** Whether anything runs whose saga looks at the volumes. */
    public static boolean needsVolumes(ClusterState cluster, List<NodeView> nodes) {
        return !cluster.works().isEmpty()
                || nodes.stream().anyMatch(node -> node.standing().drain() != null);
    }

    /** The cluster is read first, so that what a step began is never newer than the rest that the saga sees. */
    public static ClusterSnapshot of(
            ViewQueries views, Live live, BiPredicate<ClusterState, List<NodeView>> withVolumes) {
        ClusterSummary cluster = views.cluster().orElseThrow();
        List<NodeView> nodes = views.nodes();
        List<VolumeView> volumes = withVolumes.test(cluster.state(), nodes) ? views.volumes() : List.of();
        List<ClusterSnapshot.Owed> owed = views.openOrders(leavers(cluster.state())).stream()
                .flatMap(open -> views
                        .node(open.nodeId())
                        .map(node -> new ClusterSnapshot.Owed(
                                node.node(), open.order().volumeId()))
                        .stream())
                .distinct()
                .toList();
        Map<OperationId, Instant> stepSince = new HashMap<>();
        for (ClusterOperation running : cluster.state().works()) {
            views.operation(running.id())
                    .ifPresent(operation ->
                            operation.steps().forEach(step -> stepSince.put(running.id(), step.startedAt())));
        }
        return new ClusterSnapshot(
                cluster.state(),
                ClusterViews.of(live.now(), cluster, nodes, volumes, live.usage()),
                live.listeningSince(),
                nodes.stream().map(node -> status(node, live)).toList(),
                volumes.stream().map(volume -> status(volume, views, live)).toList(),
                owed,
                cluster.state().installation().state() == InstallationState.UNINSTALLING
                        ? views.targets().stream()
                                .filter(TargetView::owesCleanUp)
                                .map(TargetView::name)
                                .toList()
                        : List.of(),
                stepSince);
    }

    /** The nodes whose open orders may have to be written off. */
    private static List<NodeId> leavers(ClusterState cluster) {
        boolean all = cluster.installation().state() == InstallationState.UNINSTALLING;
        return Stream.concat(
                        cluster.removed().stream(),
                        cluster.members().stream()
                                .map(NodeRef::id)
                                .filter(node -> all || cluster.removalOf(node).isPresent()))
                .toList();
    }

    private static ClusterSnapshot.NodeStatus status(NodeView node, Live live) {
        NodeReport report =
                node.reachable() ? live.reports().apply(node.node().id()).orElse(null) : null;
        return new ClusterSnapshot.NodeStatus(
                node.node(), node.description().version(), node.reachable(), node.standing(), report);
    }

    private static ClusterSnapshot.VolumeStatus status(VolumeView volume, ViewQueries views, Live live) {
        boolean changing = volume.repairs().busyWith().stream()
                .flatMap(id -> views.operation(id).stream())
                .anyMatch(
                        operation -> ENGINE_CHANGES.contains(operation.header().kind()));
        return new ClusterSnapshot.VolumeStatus(
                volume.name(),
                volume.state(),
                volume.epoch(),
                changing,
                ClusterViews.facts(volume),
                live.repairsWaiting().apply(volume.id()).orElse(null));
    }
}
