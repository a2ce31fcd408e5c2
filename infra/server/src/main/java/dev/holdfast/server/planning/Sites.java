package dev.holdfast.server.planning;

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
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the stored views into what the sagas of nodes and of the cluster take. It is a plain function, which the simulation calls too. */
public final class Sites {
    private static final Set<OperationKind> ENGINE_CHANGES =
            Set.of(OperationKind.ATTACH, OperationKind.RECONFIGURE, OperationKind.DETACH);

    /** The views. {@code volumes} may be left empty while {@link #needsVolumes} is false. */
    public record Stored(
            ClusterSummary cluster,
            List<NodeView> nodes,
            List<VolumeView> volumes,
            List<ClusterSnapshot.Owed> owed,
            Function<OperationId, Optional<OperationView>> operations) {}

    /** What is measured, or held only in the server's memory. */
    public record Live(
            Instant now,
            @Nullable Instant listeningSince,
            Function<NodeId, Optional<NodeReport>> reports,
            BiFunction<NodeId, DiskId, Optional<Inventory.DiskUsage>> usage,
            Function<VolumeId, Optional<String>> repairsWaiting) {}

    private Sites() {}

    public static boolean needsVolumes(ClusterState cluster, List<NodeView> nodes) {
        return !cluster.works().isEmpty()
                || nodes.stream().anyMatch(node -> node.standing().drain() != null);
    }

    /** The nodes whose open orders may have to be written off. */
    public static List<NodeId> leavers(ClusterState cluster) {
        boolean all = cluster.installation().state() == InstallationState.UNINSTALLING;
        return Stream.concat(
                        cluster.removed().stream(),
                        cluster.members().stream()
                                .map(NodeRef::id)
                                .filter(node -> all || cluster.removalOf(node).isPresent()))
                .toList();
    }

    public static ClusterSnapshot of(Stored stored, Live live) {
        Map<OperationId, Instant> stepSince = new HashMap<>();
        for (ClusterOperation work : stored.cluster().state().works()) {
            stored.operations()
                    .apply(work.id())
                    .flatMap(operation -> operation.steps().stream().reduce((earlier, later) -> later))
                    .ifPresent(step -> stepSince.put(work.id(), step.startedAt()));
        }
        return new ClusterSnapshot(
                stored.cluster().state(),
                ClusterViews.of(live.now(), stored.cluster(), stored.nodes(), stored.volumes(), live.usage()),
                live.listeningSince(),
                stored.nodes().stream()
                        .map(node -> new ClusterSnapshot.NodeStatus(
                                node.node(),
                                node.description().version(),
                                node.reachable(),
                                node.standing(),
                                node.reachable()
                                        ? live.reports().apply(node.node().id()).orElse(null)
                                        : null))
                        .toList(),
                stored.volumes().stream()
                        .map(volume -> status(volume, stored, live))
                        .toList(),
                stored.owed(),
                stepSince);
    }

    private static ClusterSnapshot.VolumeStatus status(VolumeView volume, Stored stored, Live live) {
        boolean changing = volume.repairs().busyWith().stream()
                .flatMap(id -> stored.operations().apply(id).stream())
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
