package dev.holdfast.aggregates.volume.backup;

import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.snapshot.ExpandRules;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotDeleteRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.PromoteStandby;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.event.BackupEvent.BackupFollowed;
import dev.holdfast.commands.event.BackupEvent.FollowRequested;
import dev.holdfast.commands.event.BackupEvent.PromoteRequested;
import dev.holdfast.commands.event.BackupEvent.StandbyPromoted;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.Optional;

/**
 * A standby volume follows a backup the way a volume is reverted: each replica prepares a top layer with the differences, and then the volume
 * decides. So it always holds one whole backup, whenever the target or a node is lost.
 */
public final class StandbyRules {
    private StandbyRules() {}

    public static Reply follow(VolumeChange change, RestorePoint point) {
        Volume volume = change.volume();
        if (following(volume).isPresent()
                || volume.layout()
                        .standby()
                        .filter(held -> held.isBehind(point))
                        .isEmpty()) {
            return new Reply.Noted();
        }
        LayoutRules.requireUsable(volume, OperationKind.FOLLOW);
        SnapshotId snapshot = SnapshotId.next(change.ids());
        OperationId operation = change.start(OperationKind.FOLLOW);
        change.lead(new FollowRequested(point, snapshot));
        if (point.sizeBytes().exceeds(volume.size())) {
            ExpandRules.expand(change, point.sizeBytes());
        }
        SnapshotRules.startTemporary(change, snapshot);
        return new Reply.Accepted(operation);
    }

    /** With a {@code newest} backup, the volume follows that first. Without, it stays as it is. */
    public static Reply promote(VolumeChange change, PromoteStandby command) {
        Volume volume = change.volume();
        Standby standby = volume.layout().standby().orElse(null);
        RestorePoint newest = command.newest();
        Optional<Operation> running = volume.operations().ofKind(OperationKind.PROMOTE);
        if (standby == null) {
            return change.atOnce(OperationKind.PROMOTE, List.of());
        } else if (running.isPresent()
                && (newest != null || running.get().fact(PromoteRequested.class).backupId() == null)) {
            return new Reply.Accepted(running.get().id());
        }
        Conflicts.refuseIfBusy(volume, OperationKind.PROMOTE);
        RestorePoint wanted = newest != null && standby.isBehind(newest) ? newest : null;
        OperationId operation = change.start(OperationKind.PROMOTE);
        change.lead(new PromoteRequested(wanted == null ? null : wanted.id()));
        running.ifPresent(earlier -> change.stop(earlier, change.overtaken()));
        following(volume)
                .filter(follow -> !follow.fact(FollowRequested.class).point().equals(wanted))
                .ifPresent(follow -> change.stop(follow, change.overtaken()));
        if (wanted != null) {
            follow(change, wanted);
        }
        return new Reply.Accepted(operation);
    }

    private static Optional<Operation> following(Volume volume) {
        return volume.operations().find(operation -> operation.is(OperationKind.FOLLOW) && operation.isActive());
    }

    public static final class Prepare extends EachReplicaStep {
        @Override
        public void begin(VolumeChange change, Operation operation) {
            Size size = operation.fact(FollowRequested.class).point().sizeBytes();
            if (size.exceeds(change.volume().size())) {
                change.stop(
                        operation,
                        change.reason(
                                Reason.Code.NO_ROOM,
                                "The backup has " + size + ", and the volume could not be expanded to that."));
            } else {
                super.begin(change, operation);
            }
        }

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            RestorePoint point = operation.fact(FollowRequested.class).point();
            Standby held = volume.layout().standby().orElseThrow();
            return new Order.PrepareRestore(
                    volume.id(),
                    volume.epoch(),
                    replica,
                    volume.shape(),
                    operation.id(),
                    point.target(),
                    point.backup(),
                    held.exact() ? held.point().id() : null);
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            change.lead(new BackupFollowed(operation.fact(FollowRequested.class).point(), operation.id()));
            ReconfigureRules.retireEngine(change);
            SnapshotDeleteRules.doomIfSpent(change, operation.id(), operation.snapshotRead());
        }
    }

    public static final class Promote implements StepRule {
        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return volume.operations().ofKind(OperationKind.FOLLOW).isEmpty();
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            BackupId wanted = operation.fact(PromoteRequested.class).backupId();
            RestorePoint held = change.volume().layout().standby().orElseThrow().point();
            if (wanted == null || wanted.equals(held.id())) {
                change.lead(new StandbyPromoted(held));
            } else {
                change.stop(
                        operation,
                        change.reason(
                                Reason.Code.SOURCE_LOST,
                                "It could not follow the newest backup, " + wanted
                                        + ", and is still a standby. Try again, or force the promotion to go on from the backup of "
                                        + held.takenAt() + "."));
            }
        }
    }
}
