package dev.holdfast.commands.event;

import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.TypeName;

/** Events of a backup target. None holds a secret. */
public sealed interface TargetEvent extends Event {
    /** The target was added, or got another address or other credentials. {@code storeId} is the same in every cluster. */
    @TypeName("backup-target.set")
    record TargetSet(TargetName name, TargetAddress address, String storeId) implements TargetEvent {}

    /** Its backups stay where they are. */
    @TypeName("backup-target.removed")
    record TargetRemoved(TargetName name) implements TargetEvent {}

    /** One that was not {@code listed} is what an abandoned backup has left. */
    @TypeName("backup.delete-requested")
    record BackupDeleteRequested(BackupRef backup, BackupName name, boolean listed) implements TargetEvent {}

    @TypeName("backup.deleted")
    record BackupDeleted(BackupRef backup, BackupName name) implements TargetEvent {}

    @TypeName("backup.verify-requested")
    record VerifyRequested(BackupRef backup, BackupName name) implements TargetEvent {}

    /** An earlier clean-up of that volume's backups has failed, or has left something. */
    @TypeName("internal.backup-target.clean-up-requested")
    record CleanUpRequested(VolumeId volumeId) implements TargetEvent {}

    /** If {@code postponed}, some space has to stay until a running backup or restore has ended. */
    @TypeName("backup-target.cleaned-up")
    record TargetCleanedUp(VolumeId volumeId, Size freedBytes, boolean postponed) implements TargetEvent {}
}
