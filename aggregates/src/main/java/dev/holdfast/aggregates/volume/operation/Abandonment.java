package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.Abandon;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** How an operation stops short of success. */
public final class Abandonment {
    private Abandonment() {}

    /** Stops the operation's forward steps. One that leaves something behind ends later, when its saga has undone it. */
    public static void abandon(VolumeChange change, Operation operation, OperationState state, Reason reason) {
        change.cancelOrders(open -> open.belongsTo(operation.id()));
        boolean hasUndoSteps = change.flows().hasUndoSteps(operation.kind());
        if (hasUndoSteps) {
            change.emit(operation.id(), new OperationAbandoned(operation.id(), state, reason));
        }
        change.flows().undoAtOnce(operation.kind()).forEach(undo -> change.undo(operation, undo, reason));
        if (!hasUndoSteps || operation.isQueued()) {
            change.end(operation.id(), state, reason);
        }
    }

    public static Reply cancel(VolumeChange change, OperationId id) {
        Operation operation = change.active(id).orElse(null);
        if (operation != null) {
            if (!operation.kind().isCancellableOnVolume()) {
                throw RefusalCode.NOT_CANCELLABLE.exception(
                        "A " + TypeNames.spell(operation.kind()) + " cannot be undone once it has started.",
                        "Let it finish.");
            }
            change.lead(id, new CancelRequested(id, change.note()));
            change.stop(operation, change.reason(Reason.Code.CANCELLED, "It was cancelled."));
        }
        return new Reply.Accepted(id);
    }

    public static void refused(VolumeChange change, Abandon command) {
        Reason.Code code = command.byVolume() ? Reason.Code.SOURCE_LOST : Reason.Code.NO_ROOM;
        Reason reason = new Reason(code, command.refusal().detail(), null);
        change.active(command.operationId()).ifPresent(operation -> change.stop(operation, reason));
    }

    public static void giveUpOn(VolumeChange change, NodeRef node) {
        for (Operation listed : change.volume().operations().all()) {
            change.active(listed.id())
                    .filter(operation -> change.volume().orders().forward(operation).stream()
                            .anyMatch(open -> open.order() instanceof Order.Lengthy
                                    && open.node().equals(node)))
                    .ifPresent(operation -> {
                        change.actFor(operation);
                        change.ruleFor(operation.currentStep().orElseThrow()).nodeAway(change, operation, node);
                    });
        }
    }

    public static void timedOut(VolumeChange change, Operation operation) {
        String silent = change.volume().orders().all().stream()
                .filter(open -> open.belongsTo(operation.id()))
                .map(open -> open.node().toString())
                .distinct()
                .collect(Collectors.joining(", "));
        change.stop(operation, change.reason(Reason.Code.TIMED_OUT, "No answer in time from " + silent + "."));
    }

    public static void stopAll(VolumeChange change, Predicate<Operation> which, Reason reason) {
        for (Operation listed : change.volume().operations().all()) {
            change.active(listed.id()).filter(which).ifPresent(operation -> change.stop(operation, reason));
        }
    }
}
