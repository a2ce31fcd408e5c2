package simulation;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.ClusterView;
import dev.holdfast.server.planning.ClusterViews;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The production folds, kept in maps. They follow the log at their own pace. */
final class ModelViews {
    final Map<String, VolumeView> volumes = new LinkedHashMap<>();
    final Map<String, NodeView> nodes = new LinkedHashMap<>();
    final Map<OperationId, OperationView> operations = new LinkedHashMap<>();
    ClusterSummary cluster;

    void apply(Logged logged) {
        AggregateType type = logged.aggregateType();
        if (type == AggregateType.VOLUME) {
            VolumeView before = volumes.get(logged.aggregateId());
            VolumeView after = volumes.compute(logged.aggregateId(), (id, view) -> VolumeView.fold(view, logged));
            Violation.unless(
                    before == null || !movedBackwards(before, after),
                    "P5",
                    () -> after.name() + " moved backwards at " + logged.event());
        } else if (type == AggregateType.NODE) {
            nodes.compute(logged.aggregateId(), (id, view) -> NodeView.fold(view, logged));
        } else if (type == AggregateType.CLUSTER) {
            cluster = ClusterSummary.fold(cluster, logged);
        }
        OperationId operation = logged.recorded().origin().operationId();
        if (operation != null && OperationView.follows(logged)) {
            operations.compute(operation, (id, view) -> OperationView.fold(view, logged));
        }
    }

    List<NodeView> liveNodes() {
        return nodes.values().stream()
                .filter(node -> !node.standing().retired())
                .toList();
    }

    List<VolumeView> liveVolumes() {
        return volumes.values().stream().filter(VolumeView::exists).toList();
    }

    ClusterView clusterView(Instant now) {
        return ClusterViews.of(now, cluster, liveNodes(), liveVolumes(), (node, disk) -> Optional.empty());
    }

    private static boolean movedBackwards(VolumeView before, VolumeView after) {
        return after.epoch().isBefore(before.epoch())
                || (after.state() == VolumeState.CREATING && before.state() != VolumeState.CREATING)
                || (before.state() == VolumeState.DELETING && after.state() != VolumeState.DELETING);
    }
}
