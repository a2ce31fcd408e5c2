package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import org.jspecify.annotations.Nullable;

/** Where a new volume's first content comes from. {@code copyOf} is absent for an image that a client uploads. */
public record VolumeSource(@Nullable Original copyOf) {
    public static final VolumeSource IMAGE = new VolumeSource(null);

    /** Without a snapshot, a temporary one is taken. */
    public record Original(
            VolumeId volumeId,
            VolumeName volume,
            @Nullable SnapshotId snapshotId,
            @Nullable SnapshotName snapshot) {}

    /** By name, so that a repeated request compares equal even when the original is gone. */
    public static String describe(@Nullable VolumeSource source) {
        if (source == null) {
            return "nothing";
        }
        Original original = source.copyOf();
        return original == null ? "an image" : describe(original.volume(), original.snapshot());
    }

    public static String describe(VolumeName volume, @Nullable SnapshotName snapshot) {
        return volume + (snapshot == null ? "" : "@" + snapshot);
    }
}
