package dev.holdfast.commands.event;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TypeName;
import org.jspecify.annotations.Nullable;

/** The life of an operation, recorded on the aggregate that it changes. */
public sealed interface OperationEvent extends Event {
    OperationId operationId();

    /** {@code note} is the caller's {@code Holdfast-Reason}. */
    @TypeName("operation.started")
    record OperationStarted(
            OperationId operationId,
            OperationKind kind,
            @Nullable String note) implements OperationEvent {}

    @TypeName("internal.operation.step-started")
    record StepStarted(OperationId operationId, Step step, Epoch epoch) implements OperationEvent {}

    @TypeName("internal.operation.step-overdue")
    record StepOverdue(OperationId operationId, Step step) implements OperationEvent {}

    @TypeName("internal.operation.step-finished")
    record StepFinished(OperationId operationId, Step step) implements OperationEvent {}

    @TypeName("operation.cancel-requested")
    record CancelRequested(
            OperationId operationId, @Nullable String note) implements OperationEvent {}

    /** The operation takes no more forward steps. It ends in {@code state} once what it did has been undone. */
    @TypeName("internal.operation.abandoned")
    record OperationAbandoned(OperationId operationId, OperationState state, Reason reason) implements OperationEvent {}

    @TypeName("operation.ended")
    record OperationEnded(
            OperationId operationId,
            OperationKind kind,
            OperationState state,
            @Nullable Reason reason) implements OperationEvent {}
}
