package dev.holdfast.projections;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.List;
import java.util.Optional;

/** What the rules of requests, and the sagas of the cluster, ask of the views. The simulation answers it from memory. */
public interface ViewQueries {
    Optional<ClusterSummary> cluster();

    /** The last volume that had the name, even if it has been deleted. */
    Optional<VolumeView> lastVolume(VolumeName name);

    default Optional<VolumeView> volume(VolumeName name) {
        return lastVolume(name).filter(VolumeView::exists);
    }

    /** Those that exist. */
    List<VolumeView> volumes();

    /** The position at which the newest volume was created, whether or not it still exists. */
    long lastCreate();

    /** Even if it has been removed. */
    Optional<NodeView> node(NodeId id);

    Optional<NodeView> node(NodeName name);

    /** Those that have not been removed. */
    List<NodeView> nodes();

    Optional<OperationView> operation(OperationId id);

    Optional<OperationView> lastRemovalOf(ReplicaId replica);

    /** Of any node that has had the name. */
    Optional<OperationView> lastRemovalOf(NodeName node);

    Optional<OperationView> lastDeletionOf(VolumeId volume, SnapshotName snapshot);

    /** Those that have not been removed, by name. */
    List<TargetView> targets();

    /** Those that are being backed up or restored, and the standbys. */
    List<VolumeView> volumesUsingTargets();

    /** Oldest first. */
    List<OpenOrderView> openOrders(List<NodeId> nodes);
}
