package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A volume's content at one moment.
 *
 * @param temporary whether Holdfast took it for its own use, such as an export or a backup, and deletes it after that
 * @param sizeBytes the volume's size when it was taken
 * @param usedBytes what its own layer takes on one replica's disk
 */
public record Snapshot(
        SnapshotId id,
        SnapshotName name,
        SnapshotState state,
        @Nullable ScheduleName schedule,
        boolean temporary,
        @Nullable Size sizeBytes,
        @Nullable Size usedBytes,
        @Nullable Instant takenAt) {
    /** A layer that a salvaged replica has of a snapshot that was deleted. */
    public static Snapshot leftover(SnapshotId id) {
        return new Snapshot(id, new SnapshotName(id.value()), SnapshotState.DELETING, null, true, null, null, null);
    }

    public boolean is(SnapshotState other) {
        return state == other;
    }

    public Snapshot deleting() {
        return new Snapshot(id, name, SnapshotState.DELETING, schedule, temporary, sizeBytes, usedBytes, takenAt);
    }

    public Snapshot taken(Size size, @Nullable Instant time) {
        return new Snapshot(id, name, SnapshotState.READY, schedule, temporary, size, usedBytes, time);
    }

    public Snapshot using(Size used) {
        return new Snapshot(id, name, state, schedule, temporary, sizeBytes, used, takenAt);
    }
}
