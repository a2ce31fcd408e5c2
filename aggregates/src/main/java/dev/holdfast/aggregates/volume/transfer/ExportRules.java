package dev.holdfast.aggregates.volume.transfer;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.LocalVolumeRules;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotDeleteRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.ServingStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.ReadSnapshot;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.event.TransferEvent.ReadRequested;
import dev.holdfast.commands.event.TransferEvent.TransferBrokenOff;
import dev.holdfast.commands.event.TransferEvent.TransferFinished;
import dev.holdfast.commands.event.TransferEvent.TransferServed;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import java.util.List;
import java.util.Optional;

/** Serving a snapshot to a clone or an export. Its layers never change meanwhile, so attaches and repairs go on beside it. */
public final class ExportRules {
    private ExportRules() {}

    public static Reply read(VolumeChange change, ReadSnapshot command) {
        OperationKind kind = command.cloneId() == null ? OperationKind.EXPORT : OperationKind.CLONE;
        LocalVolumeRules.checkRead(change.volume(), kind);
        LayoutRules.requireUsable(change.volume(), kind);
        SnapshotId named = command.snapshotId();
        SnapshotId id = named == null ? SnapshotId.next(change.ids()) : named;
        SnapshotName name = named == null
                ? new SnapshotName(id.value())
                : SnapshotRules.ready(change.volume(), id).name();
        // The read comes first, since it is what was asked for, and the cause of the snapshot.
        OperationId operation = change.start(kind);
        change.lead(new ReadRequested(id, name, command.cloneId()));
        if (named == null) {
            SnapshotRules.startTemporary(change, id);
        }
        return new Reply.Accepted(operation);
    }

    /** The clone has its copy, or is not to be. */
    static void release(VolumeChange change, VolumeCommand.ReleaseOriginal release) {
        VolumeId clone = release.cloneId();
        Reason why = release.reason();
        change.volume()
                .operations()
                .find(operation -> operation.is(OperationKind.CLONE)
                        && clone.equals(operation.fact(ReadRequested.class).cloneId()))
                .ifPresent(operation -> {
                    change.lead(operation.id(), new TransferFinished());
                    if (why != null && why.code() == Reason.Code.SOURCE_DAMAGED && operation.isActive()) {
                        SnapshotCheckStep.copyDiffered(
                                change,
                                change.operation(operation.id()),
                                new Reason(why.code(), why.detail(), null),
                                false);
                    } else if (!release.filled()) {
                        change.stop(
                                change.operation(operation.id()),
                                change.reason(Reason.Code.OVERTAKEN, "The clone was given up."));
                    }
                });
    }

    public static void dropUnreadable(VolumeChange change) {
        Abandonment.stopAll(
                change,
                operation -> operation.needsSnapshot()
                        && change.volume()
                                .snapshotReadBy(operation)
                                .filter(snapshot -> !snapshot.is(SnapshotState.DELETING))
                                .isEmpty(),
                change.reason(Reason.Code.SOURCE_LOST, "The snapshot could not be taken."));
    }

    public static void abortClone(VolumeChange change, Operation operation, Reason reason) {
        VolumeId clone = operation.fact(ReadRequested.class).cloneId();
        if (clone != null && operation.last(TransferFinished.class).isEmpty()) {
            change.emit(operation.id(), new TransferBrokenOff(clone, reason));
        }
    }

    static void tidy(VolumeChange change, Operation operation) {
        ServingStep.stopServing(change, operation);
        SnapshotDeleteRules.doomIfSpent(change, operation.id(), operation.snapshotRead());
    }

    public static final class Serve extends ServingStep {
        @Override
        protected List<Replica> candidates(Volume volume, Operation operation) {
            return SnapshotCheckStep.sources(volume, operation);
        }

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            ReadRequested read = operation.fact(ReadRequested.class);
            return new Order.ServeSnapshot(
                    volume.id(), volume.epoch(), replica, operation.id(), read.snapshotId(), read.cloneId() == null);
        }

        @Override
        protected Optional<TransferEvent> served(Volume volume, Operation operation, Outcome outcome) {
            Size size = requireNonNull(
                    volume.snapshotReadBy(operation).orElseThrow().sizeBytes());
            VolumeId clone = operation.fact(ReadRequested.class).cloneId();
            return outcome instanceof Outcome.Exported exported
                    ? Optional.of(new TransferServed(
                            exported.endpoint(),
                            size,
                            clone,
                            SnapshotCheckStep.digestOfServer(volume, operation).orElse(null)))
                    : Optional.empty();
        }
    }

    public static final class AwaitClone implements StepRule {

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.last(TransferFinished.class).isPresent();
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            tidy(change, operation);
        }
    }
}
