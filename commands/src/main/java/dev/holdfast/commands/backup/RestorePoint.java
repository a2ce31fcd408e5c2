package dev.holdfast.commands.backup;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;

/** A backup that a volume is filled from. {@code volume} is the name that the backed-up volume had. */
public record RestorePoint(TargetName target, BackupRef backup, VolumeName volume, Size sizeBytes, Instant takenAt) {
    public static RestorePoint of(TargetName target, Backup backup) {
        return new RestorePoint(target, backup.ref(), backup.volume(), backup.sizeBytes(), backup.takenAt());
    }

    public BackupId id() {
        return backup.id();
    }
}
