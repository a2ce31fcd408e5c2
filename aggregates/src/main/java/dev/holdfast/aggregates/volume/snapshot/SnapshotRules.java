package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.TakeSnapshot;
import dev.holdfast.commands.event.EngineEvent.ReplicaExported;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.SnapshotEvent.ScheduleRefused;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotRequested;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotTaken;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Taking a snapshot. Each replica gets an empty layer, through which it reads as before. A running engine then moves to
 * those layers between two writes, so no I/O is held while a message travels. It is good for one epoch.
 */
public final class SnapshotRules {
    private SnapshotRules() {}

    public static Reply take(VolumeChange change, TakeSnapshot command) {
        Volume volume = change.volume();
        Optional<Snapshot> same =
                volume.layout().find(command.name()).filter(snapshot -> !snapshot.is(SnapshotState.DELETING));
        if (command.schedule() != null
                && (same.isPresent() || !ScheduleRules.admitsRun(change, command.schedule(), null))) {
            return new Reply.Noted();
        } else if (same.isPresent() && command.precondition().newName()) {
            throw Precondition.nameTaken(command.name(), volume.name() + " has a snapshot of that name already");
        } else if (same.isPresent()) {
            return takerOf(volume, same.get().id())
                    .<Reply>map(running -> new Reply.Accepted(running.id()))
                    .orElseGet(() -> change.atOnce(OperationKind.SNAPSHOT, List.of()));
        }
        return new Reply.Accepted(start(
                change,
                new SnapshotRequested(SnapshotId.next(change.ids()), command.name(), command.schedule(), false),
                change.note()));
    }

    public static void startTemporary(VolumeChange change, SnapshotId id) {
        start(change, new SnapshotRequested(id, new SnapshotName(id.value()), null, true), null);
    }

    private static OperationId start(VolumeChange change, SnapshotRequested request, @Nullable String note) {
        Volume volume = change.volume();
        LayoutRules.requireUsable(volume, OperationKind.SNAPSHOT);
        if (isAtLimit(volume)) {
            throw RefusalCode.TOO_MANY_SNAPSHOTS.exception(
                    limitOf(volume),
                    "Delete one first."
                            + (request.temporary() ? " Or name one to read, so that none has to be taken." : ""));
        }
        OperationId id = change.start(OperationKind.SNAPSHOT, note);
        change.lead(request);
        return id;
    }

    public static Optional<Operation> takerOf(Volume volume, SnapshotId snapshot) {
        return volume.operations()
                .find(operation -> operation.is(OperationKind.SNAPSHOT)
                        && requestOf(operation).snapshotId().equals(snapshot));
    }

    /** Layers that may have been added are merged away later, like those of any deleted snapshot. One that found no room has none. */
    public static void discard(VolumeChange change, Operation operation, Reason reason) {
        SnapshotRequested request = requestOf(operation);
        // A reader that gives its snapshot up dooms it first, and is not to be stopped a second time.
        boolean wanted = change.volume()
                .layout()
                .find(request.snapshotId())
                .filter(snapshot -> !snapshot.is(SnapshotState.DELETING))
                .isPresent();
        SnapshotDeleteRules.doom(change, operation.id(), request.snapshotId());
        if (reason.code() == Reason.Code.NO_ROOM && !operation.hasTaken(Step.ADD_LAYERS)) {
            change.emit(operation.id(), new SnapshotEvent.SnapshotDeleted(request.snapshotId(), request.name()));
            if (request.schedule() != null) {
                change.emit(operation.id(), new ScheduleRefused(request.schedule(), reason.detail()));
            }
            Abandonment.stopAll(
                    change,
                    reader -> reader.needsSnapshot()
                            && change.volume().snapshotReadBy(reader).isEmpty(),
                    new Reason(reason.code(), "There is no room for a temporary snapshot. " + reason.detail(), null));
        } else if (reason.code() == Reason.Code.OVERTAKEN && wanted) {
            Abandonment.stopAll(
                    change,
                    backup -> backup.is(OperationKind.BACKUP)
                            && backup.snapshotRead().equals(request.snapshotId()),
                    reason);
        }
    }

    public static Snapshot ready(Volume volume, SnapshotId id) {
        Snapshot snapshot = volume.layout()
                .find(id)
                .filter(found -> !found.is(SnapshotState.DELETING))
                .orElseThrow(() -> RefusalCode.SNAPSHOT_NOT_FOUND.exception(
                        volume.name() + " has no snapshot " + id + ", or it is being deleted.",
                        "List them with 'holdfast snapshot list " + volume.name() + "'."));
        if (!snapshot.is(SnapshotState.READY)) {
            throw RefusalCode.SNAPSHOT_NOT_READY.exception(
                    snapshot.name() + " has not been taken yet.", "Wait until it is ready.");
        }
        return snapshot;
    }

    static boolean isAtLimit(Volume volume) {
        return volume.layout().snapshots().size() >= Layout.MAX_SNAPSHOTS;
    }

    static String limitOf(Volume volume) {
        return volume.name() + " has " + Layout.MAX_SNAPSHOTS + " snapshots, which is the limit.";
    }

    private static SnapshotRequested requestOf(Operation operation) {
        return operation.fact(SnapshotRequested.class);
    }

    private static void taken(VolumeChange change, Operation operation) {
        SnapshotRequested request = requestOf(operation);
        change.lead(new SnapshotTaken(
                request.snapshotId(), request.name(), change.volume().size()));
    }

    public static final class AddLayers extends EachReplicaStep {

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            SnapshotId snapshot = requestOf(operation).snapshotId();
            boolean serve = volume.attachment().isPresent();
            return new Order.AddLayer(volume.id(), volume.epoch(), replica, volume.shape(), snapshot, serve);
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Layered layered && layered.endpoint() != null) {
                change.emit(new ReplicaExported(layered.endpoint()));
            }
            super.answered(change, operation, order, outcome);
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            if (change.volume().attachment().isEmpty()) {
                taken(change, operation);
                change.emit(operation.id(), new StepFinished(operation.id(), Step.ADD_LAYERS));
                change.succeed(operation.id());
            }
        }
    }

    public static final class Switch extends OrderStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            Attachment attachment = volume.attachment().orElseThrow();
            List<Endpoint> replicas = volume.replicas().inSync().stream()
                    .map(replica -> volume.engine().endpointOf(replica.id()))
                    .toList();
            change.order(
                    attachment.node(),
                    new Order.SwitchLayers(volume.id(), volume.epoch(), attachment.id(), operation.id(), replicas));
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            taken(change, operation);
        }
    }
}
