package dev.holdfast.commands.backup;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a target says of one of its backups.
 *
 * @param clusterId absent if the backup is {@link #unreadable}
 * @param sizeBytes the volume's size when the snapshot was taken
 * @param uploadedBytes what this backup added to the target
 * @param takenAt when the snapshot was taken
 */
public record Backup(
        BackupId id,
        BackupName name,
        @Nullable ClusterId clusterId,
        VolumeId volumeId,
        VolumeName volume,
        Size sizeBytes,
        int replicaCount,
        Map<String, String> labels,
        @Nullable ScheduleName schedule,
        Size uploadedBytes,
        Instant takenAt) {
    /** Stands for a backup whose descriptor is damaged, so that no older one passes for the newest. Its name is its ID. */
    public static Backup unreadable(BackupRef ref, VolumeName volume, Instant writtenAt) {
        return new Backup(
                ref.id(),
                new BackupName(ref.id().value()),
                null,
                ref.volumeId(),
                volume,
                Size.ZERO,
                0,
                Map.of(),
                null,
                Size.ZERO,
                writtenAt);
    }

    public boolean readable() {
        return clusterId != null;
    }

    public BackupRef ref() {
        return new BackupRef(volumeId, id);
    }

    public Backup uploaded(Size bytes) {
        return new Backup(
                id, name, clusterId, volumeId, volume, sizeBytes, replicaCount, labels, schedule, bytes, takenAt);
    }
}
