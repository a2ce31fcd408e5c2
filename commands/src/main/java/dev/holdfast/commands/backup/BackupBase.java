package dev.holdfast.commands.backup;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.SnapshotId;

/** A backup, and the snapshot that it was taken from. While both exist, the next backup reads only what was written since. */
public record BackupBase(BackupId backupId, SnapshotId snapshotId) {}
