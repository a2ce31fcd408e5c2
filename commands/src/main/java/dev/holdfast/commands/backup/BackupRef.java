package dev.holdfast.commands.backup;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;

/** A target keeps each volume's backups apart, so it takes both IDs to find one. */
public record BackupRef(VolumeId volumeId, BackupId id) {}
