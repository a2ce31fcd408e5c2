package dev.holdfast.api.http;

import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import org.jspecify.annotations.Nullable;

/** Without a snapshot, the backup is of the volume as it is now. */
public record BackupRequest(
        @Nullable TargetName target, @Nullable SnapshotName snapshot) {}
