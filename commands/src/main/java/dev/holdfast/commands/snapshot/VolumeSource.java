package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import org.jspecify.annotations.Nullable;

/**
 * Where a volume's content comes from: another volume, a backup, or else an image that a client uploads.
 *
 * @param standby what it holds now, for as long as it follows the backups after the restored one
 */
public record VolumeSource(
        @Nullable Original copyOf,
        @Nullable Restore restore,
        @Nullable Standby standby) {
    public static final VolumeSource IMAGE = new VolumeSource(null);

    public VolumeSource(@Nullable Original copyOf) {
        this(copyOf, null, null);
    }

    public record Restore(RestorePoint point, boolean asStandby) {}

    public static VolumeSource of(RestorePoint point, boolean asStandby) {
        return new VolumeSource(null, new Restore(point, asStandby), asStandby ? new Standby(point, true) : null);
    }

    public VolumeSource holding(@Nullable Standby next) {
        return new VolumeSource(copyOf, restore, next);
    }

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
        } else if (source.restore() != null) {
            return "the backup " + source.restore().point().id()
                    + (source.restore().asStandby() ? ", as a standby" : "");
        }
        Original original = source.copyOf();
        return original == null ? "an image" : describe(original.volume(), original.snapshot());
    }

    public static String describe(VolumeName volume, @Nullable SnapshotName snapshot) {
        return volume + (snapshot == null ? "" : "@" + snapshot);
    }
}
