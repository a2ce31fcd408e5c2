package dev.holdfast.commands.backup;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a standby volume follows the backups of a volume, which is usually in another cluster.
 *
 * @param backup the one that it holds. It and {@code takenAt} are absent until the first has been restored.
 * @param takenAt when that backup's snapshot was taken, which is how far behind the standby is
 * @param trouble why its target cannot be read, or its last attempt to follow failed
 */
public record StandbyInfo(
        TargetName target,
        VolumeName volume,
        VolumeId volumeId,
        @Nullable BackupId backup,
        @Nullable Instant takenAt,
        @Nullable String trouble) {
    public StandbyInfo troubled(String by) {
        return new StandbyInfo(target, volume, volumeId, backup, takenAt, by);
    }
}
