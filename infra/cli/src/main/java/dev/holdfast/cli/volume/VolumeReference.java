package dev.holdfast.cli.volume;

import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import org.jspecify.annotations.Nullable;

/** A volume as it is, or at one of its snapshots: {@code data} or {@code data@monday}. */
public record VolumeReference(VolumeName volume, @Nullable SnapshotName snapshot) {
    public static VolumeReference parse(String text) {
        String[] parts = text.split("@", 2);
        return new VolumeReference(new VolumeName(parts[0]), parts.length == 1 ? null : new SnapshotName(parts[1]));
    }

    /** The snapshot may also be given as a word of its own. */
    public VolumeReference at(@Nullable SnapshotName named) {
        if (snapshot != null && named != null) {
            throw Failure.badInput("Both " + this + " and " + named + " name a snapshot. Give only one.");
        }
        return named == null ? this : new VolumeReference(volume, named);
    }

    public SnapshotName requiredSnapshot() {
        if (snapshot == null) {
            throw Failure.badInput(
                    "Name a snapshot of " + volume + ". List them with: holdfast snapshot list " + volume);
        }
        return snapshot;
    }

    @Override
    public String toString() {
        return VolumeSource.describe(volume, snapshot);
    }
}
