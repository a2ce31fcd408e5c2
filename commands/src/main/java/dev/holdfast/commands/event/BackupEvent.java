package dev.holdfast.commands.event;

import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.TypeName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Events of a volume's backups, and of a standby volume. */
public sealed interface BackupEvent extends Event {
    @TypeName("backup.requested")
    record BackupRequested(
            BackupId backupId,
            BackupName name,
            TargetName target,
            SnapshotId snapshotId,
            @Nullable ScheduleName schedule)
            implements BackupEvent {}

    /** An attempt begins, with a check of the snapshot. Without a base, all of the snapshot is read. */
    @TypeName("internal.backup.planned")
    record BackupPlanned(@Nullable BackupBase base) implements BackupEvent {}

    /** The target lists it. */
    @TypeName("backup.completed")
    record BackupCompleted(
            BackupId backupId,
            BackupName name,
            TargetName target,
            SnapshotId snapshotId,
            @Nullable ScheduleName schedule,
            Size sizeBytes,
            Size uploadedBytes,
            Instant takenAt)
            implements BackupEvent {}

    /** It will not be listed. If it was {@code begun}, the target has to be cleaned up. */
    @TypeName("backup.abandoned")
    record BackupAbandoned(BackupId backupId, BackupName name, TargetName target, boolean begun, Reason reason)
            implements BackupEvent {}

    /** The volume's last backup on that target is gone, or the target is. */
    @TypeName("internal.backup.forgotten")
    record BackupForgotten(TargetName target) implements BackupEvent {}

    /** The differences are written over that temporary snapshot, so that the volume changes all at once. */
    @TypeName("standby.follow-requested")
    record FollowRequested(RestorePoint point, SnapshotId snapshotId) implements BackupEvent {}

    /** From here on the volume reads as that backup does. */
    @TypeName("standby.followed")
    record BackupFollowed(RestorePoint point, @Override OperationId revertId)
            implements BackupEvent, TopLayerReplaced {}

    /** The volume has to hold {@code backupId} first, if there is one. */
    @TypeName("standby.promote-requested")
    record PromoteRequested(@Nullable BackupId backupId) implements BackupEvent {}

    @TypeName("standby.promoted")
    record StandbyPromoted(RestorePoint point) implements BackupEvent {}
}
