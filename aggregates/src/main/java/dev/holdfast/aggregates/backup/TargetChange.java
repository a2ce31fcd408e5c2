package dev.holdfast.aggregates.backup;

import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OrderEvent.OrderCancelled;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TargetName;
import org.jspecify.annotations.Nullable;

/** One decision of a target in the making. Each event is applied as it is recorded, and is the cause of the next. */
final class TargetChange {
    private final TargetName name;
    private final Recorder recorder;
    private TargetState state;
    private @Nullable EventId cause;

    TargetChange(TargetName name, TargetState state, Recorder recorder) {
        this.name = name;
        this.state = state;
        this.recorder = recorder;
        this.cause = recorder.request().origin().causedBy();
    }

    TargetName name() {
        return name;
    }

    TargetState state() {
        return state;
    }

    Request request() {
        return recorder.request();
    }

    OperationId start(OperationKind kind, Event request) {
        OperationId id = OperationId.next(request().ids());
        emit(id, new OperationStarted(id, kind, request().note()));
        emit(id, request);
        return id;
    }

    void emit(OperationId operation, Event event) {
        Origin asked = request().origin();
        Actor initiator =
                state.job(operation).map(job -> job.origin().initiatedBy()).orElse(asked.initiatedBy());
        Recorded recorded = recorder.add(name.value(), new Origin(asked.actor(), initiator, operation, cause), event);
        state = state.on(recorded);
        cause = recorded.id();
    }

    void succeed(OperationId id) {
        Step step = state.job(id).orElseThrow().step();
        if (step != null) {
            emit(id, new StepFinished(id, step));
        }
        end(id, OperationState.SUCCEEDED, null);
    }

    void stop(OperationId id, OperationState as, Reason.Code code, String detail) {
        end(id, as, new Reason(code, detail, cause));
    }

    void cancelOrder(Job job) {
        job.openOrder().ifPresent(open -> emit(job.id(), new OrderCancelled(open.orderId())));
    }

    private void end(OperationId id, OperationState as, @Nullable Reason reason) {
        Job job = state.job(id).orElseThrow();
        cancelOrder(job);
        emit(id, new OperationEnded(id, job.kind(), as, reason));
    }
}
