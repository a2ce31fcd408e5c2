package dev.holdfast.aggregates.backup;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.event.TargetEvent.CleanUpRequested;
import dev.holdfast.commands.event.TargetEvent.VerifyRequested;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A running operation of a target: the deletion or verification of a backup, or a clean-up.
 *
 * @param volumeId the volume whose backups it is about
 * @param order absent until a node has been given the work
 * @param origin of what Holdfast does for it next
 */
public record Job(
        OperationId id,
        OperationKind kind,
        @Nullable VolumeId volumeId,
        @Nullable BackupId backupId,
        @Nullable Step step,
        OrderEvent.@Nullable OrderIssued order,
        Origin origin) {
    public boolean cleansUp() {
        return kind == OperationKind.DELETE_BACKUP || kind == OperationKind.CLEAN_UP;
    }

    public Optional<OrderEvent.OrderIssued> openOrder() {
        return Optional.ofNullable(order);
    }

    Job on(Recorded recorded) {
        Event event = recorded.event();
        Origin next = recorded.origin().following(recorded.id());
        if (event instanceof BackupDeleteRequested delete) {
            return new Job(id, kind, delete.backup().volumeId(), delete.backup().id(), step, order, next);
        } else if (event instanceof VerifyRequested verify) {
            return new Job(id, kind, verify.backup().volumeId(), verify.backup().id(), step, order, next);
        } else if (event instanceof CleanUpRequested cleanUp) {
            return new Job(id, kind, cleanUp.volumeId(), null, step, order, next);
        } else if (event instanceof StepStarted started) {
            return new Job(id, kind, volumeId, backupId, started.step(), order, next);
        }
        return event instanceof OrderEvent
                ? new Job(
                        id,
                        kind,
                        volumeId,
                        backupId,
                        step,
                        event instanceof OrderEvent.OrderIssued issued ? issued : null,
                        next)
                : this;
    }
}
