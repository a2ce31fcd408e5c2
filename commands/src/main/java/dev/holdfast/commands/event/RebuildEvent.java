package dev.holdfast.commands.event;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.volume.Placement;
import org.jspecify.annotations.Nullable;

/** Events of a volume's rebuilds. */
public sealed interface RebuildEvent extends Event {
    OperationId rebuildId();

    Placement target();

    /** The rebuild is good for this epoch only. {@code snapshots} is how many it carries, if any. */
    @TypeName("rebuild.started")
    record RebuildStarted(
            OperationId rebuildId,
            Placement target,
            Size sizeBytes,
            Epoch epoch,
            @Nullable Integer snapshots,
            @Nullable Size neededBytes)
            implements RebuildEvent {

        /** What the target's node has to reserve. Format 3 counted no snapshots. */
        public Size neededOrSize() {
            return neededBytes == null ? sizeBytes : neededBytes;
        }
    }

    /** The target is in sync. */
    @TypeName("rebuild.completed")
    record RebuildCompleted(OperationId rebuildId, Placement target) implements RebuildEvent {}

    /** The rebuild was undone. Its target is deleted, or will be when its node returns. */
    @TypeName("rebuild.compensated")
    record RebuildCompensated(OperationId rebuildId, Placement target, Reason reason) implements RebuildEvent {}
}
