package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.repair.RejoinRules;
import dev.holdfast.aggregates.volume.repair.RepairRules;
import dev.holdfast.aggregates.volume.snapshot.ExpandRules;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.transfer.ExportRules;
import dev.holdfast.aggregates.volume.transfer.ImportRules;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.Abandon;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.util.stream.Collectors;

/** How an operation stops short of success. */
public final class Abandonment {
    private Abandonment() {}

    /** Stops the operation's forward steps. One that leaves something behind ends later, when its saga has undone it. */
    public static void abandon(VolumeChange change, Operation operation, OperationState state, Reason reason) {
        change.cancelOrders(open -> open.belongsTo(operation.id()));
        switch (operation.kind()) {
            case CREATE, ATTACH, REBUILD, REVERT ->
                change.emit(operation.id(), new OperationAbandoned(operation.id(), state, reason));
            default -> {}
        }
        undo(change, operation, reason);
        if (!change.operation(operation.id()).isAbandoned()
                || (operation.is(OperationKind.REVERT) && operation.isQueued())) {
            change.end(operation.id(), state, reason);
        }
    }

    /** What can be taken back in the same decision. */
    private static void undo(VolumeChange change, Operation operation, Reason reason) {
        switch (operation.kind()) {
            case CREATE -> ImportRules.releaseSource(change, operation, false);
            case REBUILD -> {
                if (!operation.hasFinished(Step.FETCH_LAYERS)) {
                    ServingStep.stopServing(change, operation);
                }
            }
            case EXPAND -> ExpandRules.undo(change, operation, reason);
            case SNAPSHOT -> SnapshotRules.undo(change, operation);
            case REVERT -> {
                if (!operation.isQueued()) {
                    ReconfigureRules.retireEngine(change);
                }
            }
            case CLONE, EXPORT -> ExportRules.undo(change, operation, reason);
            default -> {}
        }
    }

    /** Abandons an operation that nothing overtook, and takes down what was only there for it. */
    public static void stop(VolumeChange change, Operation operation, Reason reason) {
        switch (operation.kind()) {
            case CREATE -> {
                abandon(change, operation, OperationState.COMPENSATED, reason);
                change.emit(operation.id(), new DeleteRequested());
            }
            case ATTACH, RECONFIGURE -> DetachRules.abort(change, reason);
            case REBUILD, RESYNC, REJOIN -> RepairRules.stop(change, operation, reason);
            case EXPAND, SNAPSHOT, DELETE_SNAPSHOT, REVERT, CLONE, EXPORT -> {
                boolean blameless = reason.code() == Reason.Code.OVERTAKEN || reason.code() == Reason.Code.CANCELLED;
                abandon(change, operation, blameless ? OperationState.COMPENSATED : OperationState.FAILED, reason);
            }
            default -> throw new IllegalStateException("A " + operation.kind() + " always runs to its end");
        }
    }

    public static Reply cancel(VolumeChange change, OperationId id) {
        Operation operation = change.volume()
                .operations()
                .find(id)
                .filter(Operation::isActive)
                .orElse(null);
        if (operation != null) {
            if (!operation.kind().isCancellableOnVolume()) {
                throw RefusalCode.NOT_CANCELLABLE
                        .because(
                                "A " + TypeNames.spell(operation.kind()) + " cannot be undone once it has started.",
                                "Let it finish.")
                        .exception();
            }
            change.lead(id, new CancelRequested(id, change.note()));
            stop(change, operation, change.reason(Reason.Code.CANCELLED, "It was cancelled."));
        }
        return new Reply.Accepted(id);
    }

    public static void refused(VolumeChange change, Abandon command) {
        change.volume()
                .operations()
                .find(command.operationId())
                .filter(Operation::isActive)
                .ifPresent(operation -> stop(
                        change,
                        operation,
                        new Reason(
                                command.byVolume() ? Reason.Code.SOURCE_LOST : Reason.Code.NO_ROOM,
                                command.refusal().detail(),
                                null)));
    }

    public static void giveUpOn(VolumeChange change, NodeRef node) {
        LayoutRules.stopAll(
                change,
                operation -> change.volume().orders().forward(operation).stream()
                        .anyMatch(open -> open.order() instanceof Order.Lengthy
                                && open.node().equals(node)),
                new Reason(Reason.Code.TIMED_OUT, node + " is unreachable.", null));
    }

    public static void failed(VolumeChange change, Operation operation, NodeRef node, Outcome outcome) {
        if (operation.is(OperationKind.REJOIN)) {
            RejoinRules.failed(change, operation, outcome);
        }
        String detail = outcome instanceof Outcome.Failed failed ? failed.detail() : "unexpected answer " + outcome;
        stop(change, operation, change.reason(Reason.Code.ORDER_FAILED, node + ": " + detail));
        if (outcome instanceof Outcome.Failed failed) {
            FailureRules.dropDamaged(change, failed.faults());
        }
    }

    public static void timedOut(VolumeChange change, Operation operation) {
        String silent = change.volume().orders().all().stream()
                .filter(open -> open.belongsTo(operation.id()))
                .map(open -> open.node().toString())
                .distinct()
                .collect(Collectors.joining(", "));
        stop(change, operation, change.reason(Reason.Code.TIMED_OUT, "No answer in time from " + silent + "."));
    }
}
