package dev.holdfast.api.http;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Actor;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation.
 *
 * @param target the name of the volume, or {@code cluster}
 * @param replicaId the replica that a rebuild, resync or removal is about
 * @param note the caller's {@code Holdfast-Reason}
 */
public record OperationInfo(
        OperationId id,
        OperationKind kind,
        String target,
        String targetId,
        @Nullable ReplicaId replicaId,
        Actor actor,
        @Nullable String note,
        OperationState state,
        @Nullable Reason reason,
        @Nullable String waitingOn,
        @Nullable Progress progress,
        List<StepInfo> steps,
        Instant startedAt,
        @Nullable Instant endedAt) {

    /** {@code state} is {@code running}, {@code finished}, {@code overdue} or {@code abandoned}. */
    public record StepInfo(
            Step name,
            String state,
            Instant startedAt,
            @Nullable Instant endedAt) {}
}
