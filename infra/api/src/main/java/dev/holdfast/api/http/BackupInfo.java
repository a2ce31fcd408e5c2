package dev.holdfast.api.http;

import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A backup, which may be of a volume that this cluster never had.
 *
 * @param uploadedBytes what it added to the target. It and {@code takenAt} are absent while it is being created.
 */
public record BackupInfo(
        BackupName name,
        BackupId id,
        VolumeName volume,
        VolumeId volumeId,
        TargetName target,
        BackupState state,
        Size sizeBytes,
        @Nullable Size uploadedBytes,
        @Nullable Instant takenAt,
        Map<String, String> labels,
        @Nullable ScheduleName schedule) {}
