package simulation;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotDeleted;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.ClusterView;
import dev.holdfast.sagas.view.ClusterViews;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The production folds, kept in maps. They follow the log at their own pace. */
final class ModelViews implements ViewQueries {
    final Map<String, VolumeView> volumes = new LinkedHashMap<>();
    final Map<String, NodeView> nodes = new LinkedHashMap<>();
    final Map<OperationId, OperationView> operations = new LinkedHashMap<>();
    final Map<OrderId, OpenOrderView> orders = new LinkedHashMap<>();
    final Map<String, TargetView> targets = new LinkedHashMap<>();
    ClusterSummary cluster;

    private final Map<VolumeName, String> lastVolumes = new HashMap<>();
    /** By a replica's ID, a node's name, or a volume's ID and a snapshot's name. */
    private final Map<Object, OperationId> removals = new HashMap<>();

    private long lastCreate;

    void apply(Logged logged) {
        AggregateType type = logged.aggregateType();
        if (type == AggregateType.VOLUME) {
            VolumeView before = volumes.get(logged.aggregateId());
            VolumeView after = volumes.compute(logged.aggregateId(), (id, view) -> VolumeView.fold(view, logged));
            if (before == null && after != null) {
                lastVolumes.put(after.name(), logged.aggregateId());
                lastCreate = logged.position();
            }
            Violation.unless(
                    before == null || !movedBackwards(before, after),
                    "P5",
                    () -> after.name() + " moved backwards at " + logged.event());
        } else if (type == AggregateType.NODE) {
            nodes.compute(logged.aggregateId(), (id, view) -> NodeView.fold(view, logged));
        } else if (type == AggregateType.BACKUP_TARGET) {
            targets.compute(logged.aggregateId(), (id, view) -> TargetView.fold(view, logged));
        } else if (type == AggregateType.CLUSTER) {
            cluster = ClusterSummary.fold(cluster, logged);
        }
        OperationId operation = logged.recorded().origin().operationId();
        if (operation != null && OperationView.follows(logged)) {
            operations.compute(operation, (id, view) -> OperationView.fold(view, logged));
        }
        if (logged.event() instanceof RemovalRequested removal) {
            removals.put(removal.replicaId(), operation);
        } else if (logged.event() instanceof SnapshotDeleted deleted) {
            removals.put(List.of(logged.aggregateId(), deleted.name()), operation);
        } else if (logged.event() instanceof NodeRemovalRequested removal) {
            removals.put(removal.node().name(), operation);
        }
    }

    @Override
    public List<NodeView> nodes() {
        return nodes.values().stream()
                .filter(node -> !node.standing().retired())
                .toList();
    }

    @Override
    public List<VolumeView> volumes() {
        return volumes.values().stream().filter(VolumeView::exists).toList();
    }

    @Override
    public Optional<ClusterSummary> cluster() {
        return Optional.ofNullable(cluster);
    }

    @Override
    public Optional<VolumeView> lastVolume(VolumeName name) {
        return Optional.ofNullable(lastVolumes.get(name)).map(volumes::get);
    }

    @Override
    public long lastCreate() {
        return lastCreate;
    }

    @Override
    public Optional<NodeView> node(NodeId id) {
        return Optional.ofNullable(nodes.get(id.value()));
    }

    @Override
    public Optional<NodeView> node(NodeName name) {
        return nodes().stream().filter(node -> node.node().name().equals(name)).findFirst();
    }

    @Override
    public Optional<OperationView> operation(OperationId id) {
        return Optional.ofNullable(operations.get(id));
    }

    @Override
    public Optional<OperationView> lastRemovalOf(ReplicaId replica) {
        return operation(removals.get(replica));
    }

    @Override
    public Optional<OperationView> lastRemovalOf(NodeName node) {
        return operation(removals.get(node));
    }

    @Override
    public Optional<OperationView> lastDeletionOf(VolumeId volume, SnapshotName snapshot) {
        return operation(removals.get(List.of(volume.value(), snapshot)));
    }

    @Override
    public List<OpenOrderView> openOrders(List<NodeId> ids) {
        return orders.values().stream()
                .filter(open -> ids.contains(open.nodeId()))
                .toList();
    }

    @Override
    public List<TargetView> targets() {
        return targets.values().stream().filter(TargetView::exists).toList();
    }

    @Override
    public List<VolumeView> volumesUsingTargets() {
        return volumes().stream()
                .filter(volume -> !volume.targetsInUse().isEmpty())
                .toList();
    }

    ClusterView clusterView(Instant now) {
        return ClusterViews.of(now, cluster, nodes(), volumes(), (node, disk) -> Optional.empty());
    }

    private static boolean movedBackwards(VolumeView before, VolumeView after) {
        return after.epoch().isBefore(before.epoch())
                || (after.state() == VolumeState.CREATING && before.state() != VolumeState.CREATING)
                || (before.state() == VolumeState.DELETING && after.state() != VolumeState.DELETING);
    }
}
