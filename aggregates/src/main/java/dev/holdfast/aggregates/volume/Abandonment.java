package dev.holdfast.aggregates.volume;

import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.VolumeCommand.Abandon;
import java.util.stream.Collectors;

/** How an operation stops short of success. */
final class Abandonment {
    private Abandonment() {}

    /** Stops the operation's forward steps. One that leaves something behind ends later, when its saga has undone it. */
    static void abandon(Change change, Operation operation, OperationState state, Reason reason) {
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
    private static void undo(Change change, Operation operation, Reason reason) {
        switch (operation.kind()) {
            case CREATE -> Filling.releaseSource(change, operation, false);
            case REBUILD -> {
                if (!operation.hasFinished(Step.FETCH_LAYERS)) {
                    ServingStep.stopServing(change, operation);
                }
            }
            case EXPAND -> Expanding.undo(change, operation, reason);
            case SNAPSHOT -> Snapshotting.undo(change, operation);
            case REVERT -> {
                if (!operation.isQueued()) {
                    Reconfiguring.retireEngine(change);
                }
            }
            case CLONE, EXPORT -> Reading.undo(change, operation, reason);
            default -> {}
        }
    }

    /** Abandons an operation that nothing overtook, and takes down what was only there for it. */
    static void stop(Change change, Operation operation, Reason reason) {
        switch (operation.kind()) {
            case CREATE -> {
                abandon(change, operation, OperationState.COMPENSATED, reason);
                change.emit(operation.id(), new DeleteRequested());
            }
            case ATTACH, RECONFIGURE -> Detaching.abort(change, reason);
            case REBUILD, RESYNC, REJOIN -> Repairing.stop(change, operation, reason);
            case EXPAND, SNAPSHOT, DELETE_SNAPSHOT, REVERT, CLONE, EXPORT -> {
                boolean blameless = reason.code() == Reason.Code.OVERTAKEN || reason.code() == Reason.Code.CANCELLED;
                abandon(change, operation, blameless ? OperationState.COMPENSATED : OperationState.FAILED, reason);
            }
            default -> throw new IllegalStateException("A " + operation.kind() + " always runs to its end");
        }
    }

    static Reply cancel(Change change, OperationId id) {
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

    static void refused(Change change, Abandon command) {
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

    static void giveUpOn(Change change, NodeRef node) {
        Reshaping.stopAll(
                change,
                operation -> change.volume().orders().forward(operation).stream()
                        .anyMatch(open -> open.order() instanceof Order.Lengthy
                                && open.node().equals(node)),
                new Reason(Reason.Code.TIMED_OUT, node + " is unreachable.", null));
    }

    static void failed(Change change, Operation operation, NodeRef node, Outcome outcome) {
        if (operation.is(OperationKind.REJOIN)) {
            Rejoining.failed(change, operation, outcome);
        }
        String detail = outcome instanceof Outcome.Failed failed ? failed.detail() : "unexpected answer " + outcome;
        stop(change, operation, change.reason(Reason.Code.ORDER_FAILED, node + ": " + detail));
        if (outcome instanceof Outcome.Failed failed) {
            Failures.dropDamaged(change, failed.faults());
        }
    }

    static void timedOut(Change change, Operation operation) {
        String silent = change.volume().orders().all().stream()
                .filter(open -> open.belongsTo(operation.id()))
                .map(open -> open.node().toString())
                .distinct()
                .collect(Collectors.joining(", "));
        stop(change, operation, change.reason(Reason.Code.TIMED_OUT, "No answer in time from " + silent + "."));
    }
}
