package dev.holdfast.commands;

import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that can be asked of a volume. */
public sealed interface VolumeCommand extends Command {
    VolumeId volumeId();

    @Override
    default String aggregateId() {
        return volumeId().value();
    }

    /** A user's change to a volume that exists. */
    sealed interface Conditional extends VolumeCommand {
        Precondition precondition();
    }

    // From users.

    record CreateVolume(
            VolumeId volumeId,
            VolumeName name,
            VolumeSpec spec,
            List<Placement> replicas,
            @Nullable VolumeSource from) implements VolumeCommand {
        public CreateVolume(VolumeId volumeId, VolumeName name, VolumeSpec spec, List<Placement> replicas) {
            this(volumeId, name, spec, replicas, null);
        }
    }

    /** A create for a name that this volume holds. It joins the first create if it asks for the same thing. */
    record RepeatCreate(
            VolumeId volumeId, VolumeSpec spec, @Nullable VolumeSource from, Precondition precondition)
            implements Conditional {
        public RepeatCreate(VolumeId volumeId, VolumeSpec spec, Precondition precondition) {
            this(volumeId, spec, null, precondition);
        }
    }

    /** Changes the fields that are given. */
    record UpdateVolume(VolumeId volumeId, VolumeRequest request, Precondition precondition) implements Conditional {}

    record DeleteVolume(VolumeId volumeId, Precondition precondition) implements Conditional {}

    /** {@code oldNodeAnswers} says whether the node of the attachment that it replaces was reachable. */
    record AttachVolume(
            VolumeId volumeId,
            NodeRef node,
            @Nullable AttachmentId replaces,
            boolean oldNodeAnswers,
            Precondition precondition)
            implements Conditional {}

    /** Ends the named attachment and no other; with no name, whichever there is. */
    record DetachVolume(VolumeId volumeId, @Nullable AttachmentId attachmentId, Precondition precondition)
            implements Conditional {}

    record RemoveReplica(VolumeId volumeId, ReplicaId replicaId, Precondition precondition) implements Conditional {}

    record SalvageVolume(VolumeId volumeId, ReplicaId replicaId, boolean acceptLoss, Precondition precondition)
            implements Conditional {}

    /** {@code prefer} is the replica that is right where nothing else decides. */
    record ScrubVolume(VolumeId volumeId, @Nullable ReplicaId prefer, Precondition precondition)
            implements Conditional {}

    record CancelOperation(VolumeId volumeId, OperationId operationId, Precondition precondition)
            implements Conditional {}

    /** A user's change to a volume's size or snapshots, or a transfer of its content. */
    sealed interface OnLayout extends Conditional {
        default VolumeCommand without(List<ReplicaId> absent) {
            return absent.isEmpty() ? this : new WithoutReplicas(absent, this);
        }
    }

    /** Drops the replicas whose nodes are away, if the command then starts work that needs every in-sync replica. They catch up later. */
    record WithoutReplicas(List<ReplicaId> absent, OnLayout command) implements Conditional {
        @Override
        public VolumeId volumeId() {
            return command.volumeId();
        }

        @Override
        public Precondition precondition() {
            return command.precondition();
        }
    }

    /** Asking for the size that it has withdraws an expansion that has not been reached. */
    record ExpandVolume(VolumeId volumeId, Size size, Precondition precondition) implements OnLayout {}

    record TakeSnapshot(
            VolumeId volumeId, SnapshotName name, @Nullable ScheduleName schedule, Precondition precondition)
            implements OnLayout {}

    record DeleteSnapshot(VolumeId volumeId, SnapshotId snapshotId, Precondition precondition) implements OnLayout {}

    record RevertVolume(VolumeId volumeId, SnapshotId snapshotId, Precondition precondition) implements OnLayout {}

    record SetSchedule(VolumeId volumeId, Schedule schedule, Precondition precondition) implements OnLayout {}

    record RemoveSchedule(VolumeId volumeId, ScheduleName name, Precondition precondition) implements OnLayout {}

    /** For the volume {@code cloneId}, or else for a client. Without a snapshot, a temporary one is taken. */
    record ReadSnapshot(
            VolumeId volumeId,
            @Nullable SnapshotId snapshotId,
            @Nullable VolumeId cloneId,
            Precondition precondition) implements OnLayout {}

    /** Without a snapshot, a temporary one is taken. A repeat with the name of a running or the latest backup on that target joins it. */
    record TakeBackup(
            VolumeId volumeId,
            BackupName name,
            TargetName target,
            @Nullable SnapshotId snapshotId,
            @Nullable ScheduleName schedule,
            Precondition precondition)
            implements OnLayout {}

    /** A request for a backup that its target lists already. */
    record RepeatBackup(VolumeId volumeId, Precondition precondition) implements OnLayout {}

    /** It does nothing unless the volume is a standby that is behind that backup. */
    record FollowBackup(VolumeId volumeId, RestorePoint point, Precondition precondition) implements OnLayout {}

    /** The standby first follows the {@code newest} backup, if there is one. */
    record PromoteStandby(VolumeId volumeId, @Nullable RestorePoint newest, Precondition precondition)
            implements OnLayout {}

    /** The client of an import or an export is {@code done}, or else is still at it. */
    record ReportTransfer(VolumeId volumeId, OperationId operationId, boolean done, Precondition precondition)
            implements OnLayout {}

    // From the repair planner. It sees a view that may lag, so the volume ignores what is no longer needed.

    /** A detached volume runs an engine on {@code engineNode} for as long as the copy takes. */
    record StartRebuild(VolumeId volumeId, Placement target, NodeRef engineNode) implements VolumeCommand {}

    /** A rebuild of a volume that lacks no replica, so that one on a draining node can be trimmed. */
    record StartMove(VolumeId volumeId, Placement target, NodeRef engineNode) implements VolumeCommand {}

    record StartResync(VolumeId volumeId, ReplicaId replicaId, NodeRef engineNode) implements VolumeCommand {}

    record StartRejoin(VolumeId volumeId, ReplicaId replicaId, NodeRef engineNode) implements VolumeCommand {}

    /** A scrub that is due. A {@code bytesPerSecond} of 0 is no limit. */
    record StartScrub(VolumeId volumeId, long bytesPerSecond) implements VolumeCommand {}

    /** Removes a replica, but only if enough others are in sync. {@code mayScrub} says whether their nodes could check them first. */
    record TrimReplica(VolumeId volumeId, ReplicaId replicaId, boolean mayScrub) implements VolumeCommand {}

    /** Gives up on replicas of a detached volume, because their nodes are away. If that is all of them, it is faulted. */
    record DropAbsentReplicas(VolumeId volumeId, List<ReplicaId> replicaIds) implements VolumeCommand {}

    /** Drops the replicas whose nodes are away, so that a clone's snapshot need not wait for them. They catch up later. */
    record GoOnWithout(VolumeId volumeId, List<ReplicaId> absent) implements VolumeCommand {}

    /** Gives up a detached volume's repair, because the node that runs its engine is away. */
    record ReleaseAbsentHost(VolumeId volumeId, NodeId nodeId) implements VolumeCommand {}

    record Reconcile(NodeRef node, Difference difference) implements VolumeCommand {
        @Override
        public VolumeId volumeId() {
            return difference.volumeId();
        }
    }

    /** Stops the operations that wait for a long order on a node that is away. */
    record GiveUpOnNode(VolumeId volumeId, NodeRef node) implements VolumeCommand {}

    /** Has the volume follow those of the cluster's schedules that select it, and no others. */
    record AssignSchedules(VolumeId volumeId, List<Schedule> ofCluster) implements VolumeCommand {}

    /** That backup is gone from the target. Without one, the target is gone. */
    record ForgetBackup(
            VolumeId volumeId, TargetName target, @Nullable BackupId backupId) implements VolumeCommand {}

    // Between a clone and its original.

    /** What one of the two tells the other. */
    sealed interface BetweenVolumes extends VolumeCommand {}

    record SupplySource(
            VolumeId volumeId,
            Endpoint endpoint,
            Size size,
            @Nullable ContentDigest digest) implements BetweenVolumes {}

    record LoseSource(VolumeId volumeId, Reason reason) implements BetweenVolumes {}

    record ReleaseOriginal(
            VolumeId volumeId,
            VolumeId cloneId,
            boolean filled,
            @Nullable Reason reason) implements BetweenVolumes {}

    // From sagas. The volume admits a step only if its operation is still current and ready for it.

    /** {@code undoing} says whether the saga knew the operation to be abandoned. */
    record TakeStep(VolumeId volumeId, OperationId operationId, Step step, boolean undoing) implements VolumeCommand {}

    /** The deadline of a step that was started in {@code epoch} has passed. It does nothing if the step is over. */
    record GiveUp(VolumeId volumeId, OperationId operationId, Step step, Epoch epoch) implements VolumeCommand {}

    /** A node would not reserve what the operation needs, or a clone was refused {@code byVolume}, its original. */
    record Abandon(VolumeId volumeId, OperationId operationId, Refusal refusal, boolean byVolume)
            implements VolumeCommand {}

    record FinishOperation(VolumeId volumeId, OperationId operationId, boolean undoing) implements VolumeCommand {}

    /** Gives up what is on a node that is being removed. With {@code gone}, no answer from that node is awaited. */
    record LeaveNode(VolumeId volumeId, NodeRef node, boolean mayLose, boolean gone) implements VolumeCommand {}

    /** Replaces the engine, so that {@code node} serves the volume with {@code version}. It does nothing in a later epoch. */
    record RefreshEngine(VolumeId volumeId, Epoch epoch, NodeRef node, Version version) implements VolumeCommand {}

    // From agents.

    record ReportResult(
            VolumeId volumeId,
            NodeId nodeId,
            OrderId orderId,
            Epoch epoch,
            Outcome outcome,
            @Nullable ReplicaReport replica)
            implements VolumeCommand {
        public ReportResult(VolumeId volumeId, NodeId nodeId, OrderId orderId, Epoch epoch, Outcome outcome) {
            this(volumeId, nodeId, orderId, epoch, outcome, null);
        }
    }

    record ReportSnapshotUsage(VolumeId volumeId, ReplicaId replicaId, Inventory.SnapshotUsage usage)
            implements VolumeCommand {}

    record ReportFinding(NodeId nodeId, Finding finding) implements VolumeCommand {
        @Override
        public VolumeId volumeId() {
            return finding.volumeId();
        }
    }

    // From a recovery.

    record AdoptVolume(RecoveryEvent.VolumeAdopted adoption) implements VolumeCommand {
        @Override
        public VolumeId volumeId() {
            return adoption.volume().id();
        }
    }
}
