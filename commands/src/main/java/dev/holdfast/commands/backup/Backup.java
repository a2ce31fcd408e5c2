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
 * @param sizeBytes the volume's size when the snapshot was taken
 * @param uploadedBytes what this backup added to the target
 * @param takenAt when the snapshot was taken
 */
public record Backup(
        BackupId id,
        BackupName name,
        ClusterId clusterId,
        VolumeId volumeId,
        VolumeName volume,
        Size sizeBytes,
        int replicaCount,
        Map<String, String> labels,
        @Nullable ScheduleName schedule,
        Size uploadedBytes,
        Instant takenAt) {
    public BackupRef ref() {
        return new BackupRef(volumeId, id);
    }

    public Backup uploaded(Size bytes) {
        return new Backup(
                id, name, clusterId, volumeId, volume, sizeBytes, replicaCount, labels, schedule, bytes, takenAt);
    }
}
