package dev.holdfast.commands.event;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.TypeName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events of the cluster. */
public sealed interface ClusterEvent extends Event {
    @TypeName("cluster.founded")
    record ClusterFounded(ClusterId clusterId, Settings settings) implements ClusterEvent {}

    @TypeName("cluster.node-admitted")
    record NodeAdmitted(NodeRef node) implements ClusterEvent {}

    @TypeName("cluster.settings-changed")
    record SettingsChanged(Settings settings) implements ClusterEvent {}

    @TypeName("cluster.schedule-set")
    record ClusterScheduleSet(Schedule schedule) implements ClusterEvent {}

    /** Its snapshots and backups stay. */
    @TypeName("cluster.schedule-removed")
    record ClusterScheduleRemoved(ScheduleName name) implements ClusterEvent {}

    /**
     * {@code lose} names the volumes that may be lost with the node. With {@code drain}, its replicas are built elsewhere
     * first, on {@code successor} if they fit there.
     */
    @TypeName("cluster.node-removal-requested")
    record NodeRemovalRequested(
            NodeRef node,
            List<VolumeId> lose,
            boolean drain,
            @Nullable NodeRef successor) implements ClusterEvent {}

    /** Its identity is refused for good, and its name is free. */
    @TypeName("cluster.node-removed")
    record NodeRemoved(NodeRef node) implements ClusterEvent {}

    /** {@code except} has the volumes that may be unusable while the node is down. */
    @TypeName("cluster.maintenance-requested")
    record MaintenanceRequested(NodeRef node, List<VolumeId> except) implements ClusterEvent {}

    /** The node can go down. */
    @TypeName("cluster.maintenance-started")
    record MaintenanceStarted(NodeRef node) implements ClusterEvent {}

    /** The node is not to go down any more. Its maintenance goes on until its replicas have caught up. */
    @TypeName("cluster.maintenance-end-requested")
    record MaintenanceEndRequested(NodeRef node, @Nullable String note) implements ClusterEvent {}

    /** {@code scope} is a digest of the volumes and the version, which voids the confirmation when they change. */
    @TypeName("internal.cluster.uninstall-offered")
    record UninstallOffered(String confirmationHash, String scope, Instant expiresAt) implements ClusterEvent {}

    @TypeName("cluster.uninstall-started")
    record UninstallStarted(List<VolumeId> volumeIds) implements ClusterEvent {}
}
