package dev.holdfast.commands.volume;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import org.jspecify.annotations.Nullable;

/**
 * Where a new volume's content comes from: a volume, as it is or at a snapshot; a backup; or an image that the client uploads.
 *
 * @param volumeId pins the volume's identity
 * @param snapshotId pins the snapshot's
 * @param standby whether the volume goes on to follow the later backups of the same volume, until it is promoted
 */
public record SourceRequest(
        @Nullable VolumeName volume,
        @Nullable SnapshotName snapshot,
        @Nullable VolumeId volumeId,
        @Nullable SnapshotId snapshotId,
        @Nullable Boolean image,
        @Nullable TargetName target,
        @Nullable BackupId backup,
        @Nullable Boolean standby) {
    public static final SourceRequest IMAGE = new SourceRequest(null, null, null, null, true);

    public SourceRequest(
            @Nullable VolumeName volume,
            @Nullable SnapshotName snapshot,
            @Nullable VolumeId volumeId,
            @Nullable SnapshotId snapshotId,
            @Nullable Boolean image) {
        this(volume, snapshot, volumeId, snapshotId, image, null, null, null);
    }

    public static SourceRequest of(TargetName target, BackupId backup, boolean standby) {
        return new SourceRequest(null, null, null, null, null, target, backup, standby ? true : null);
    }

    public static SourceRequest of(VolumeName volume, @Nullable SnapshotName snapshot) {
        return new SourceRequest(volume, snapshot, null, null, null);
    }

    public static SourceRequest of(VolumeSource source) {
        VolumeSource.Restore restore = source.restore();
        if (restore != null) {
            return of(restore.point().target(), restore.point().id(), restore.asStandby());
        }
        VolumeSource.Original original = source.copyOf();
        return original == null
                ? IMAGE
                : new SourceRequest(
                        original.volume(), original.snapshot(), original.volumeId(), original.snapshotId(), false);
    }

    public boolean namesOneSource() {
        boolean ofBackup = target != null || backup != null || Boolean.TRUE.equals(standby);
        boolean ofVolume = volume != null || snapshot != null || volumeId != null || snapshotId != null;
        if (Boolean.TRUE.equals(image)) {
            return equals(IMAGE);
        }
        return ofBackup ? target != null && backup != null && !ofVolume : volume != null;
    }
}
