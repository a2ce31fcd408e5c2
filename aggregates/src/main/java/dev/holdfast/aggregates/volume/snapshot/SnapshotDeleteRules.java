package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.ScrubRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.SnapshotEvent.RevertRequested;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotDeleteRequested;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotDeleted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Deleting a snapshot. It stays listed as deleting until no in-sync replica has its layer, however many attempts that takes. */
public final class SnapshotDeleteRules {
    private SnapshotDeleteRules() {}

    public static Reply delete(VolumeChange change, SnapshotId id) {
        Volume volume = change.volume();
        Optional<Operation> running = volume.operations()
                .find(operation -> operation.is(OperationKind.DELETE_SNAPSHOT)
                        && requestOf(operation).snapshotId().equals(id));
        Snapshot snapshot = volume.layout().find(id).orElse(null);
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        } else if (snapshot == null) {
            return change.atOnce(OperationKind.DELETE_SNAPSHOT, List.of());
        }
        LayoutRules.requireUsable(volume, OperationKind.DELETE_SNAPSHOT);
        volume.operations().find(operation -> uses(operation, id)).ifPresent(user -> {
            throw Conflicts.busy(volume, user);
        });
        OperationId operation = change.start(OperationKind.DELETE_SNAPSHOT);
        change.lead(new SnapshotDeleteRequested(id, snapshot.name()));
        SnapshotRules.takerOf(volume, id).ifPresent(taker -> change.stop(taker, change.overtaken()));
        return new Reply.Accepted(operation);
    }

    /** Marks a snapshot that is of no more use. The planner has it deleted. */
    public static void doom(VolumeChange change, @Nullable OperationId operation, SnapshotId id) {
        change.volume()
                .layout()
                .find(id)
                .filter(snapshot -> !snapshot.is(SnapshotState.DELETING))
                .ifPresent(snapshot -> {
                    change.emit(operation, new SnapshotDeleteRequested(id, snapshot.name()));
                    ScrubRules.repeatRound(change);
                });
    }

    /** A temporary snapshot stays while an operation other than {@code last} needs it, or a backup has it as its base. */
    public static void doomIfSpent(VolumeChange change, @Nullable OperationId last, SnapshotId id) {
        Volume volume = change.volume();
        if (volume.layout()
                        .find(id)
                        .filter(snapshot -> snapshot.temporary() && !snapshot.is(SnapshotState.DELETING))
                        .isPresent()
                && !volume.lastBackups().keeps(id)
                && volume.operations()
                        .find(other -> !other.id().equals(last) && other.needsSnapshot() && uses(other, id))
                        .isEmpty()) {
            doom(change, last, id);
            SnapshotRules.takerOf(change.volume(), id).ifPresent(taker -> change.stop(taker, change.overtaken()));
        }
    }

    private static boolean uses(Operation operation, SnapshotId id) {
        return operation.needsSnapshot()
                ? operation.snapshotRead().equals(id)
                : operation
                        .last(RevertRequested.class)
                        .filter(revert -> revert.snapshotId().equals(id))
                        .isPresent();
    }

    private static SnapshotDeleteRequested requestOf(Operation operation) {
        return operation.fact(SnapshotDeleteRequested.class);
    }

    public static final class Merge extends EachReplicaStep {

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            SnapshotId snapshot = requestOf(operation).snapshotId();
            return new Order.MergeLayer(volume.id(), volume.epoch(), replica, volume.shape(), operation.id(), snapshot);
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            SnapshotDeleteRequested request = requestOf(operation);
            change.lead(new SnapshotDeleted(request.snapshotId(), request.name()));
        }
    }
}
