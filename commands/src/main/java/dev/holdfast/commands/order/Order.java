package dev.holdfast.commands.order;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import java.util.List;

/**
 * What the control plane tells a node to do.
 *
 * <p>An order is delivered again until it is answered, and may arrive late, twice or out of turn. Each is therefore
 * idempotent. A node remembers the highest epoch that it has accepted for each volume and refuses anything older,
 * except for the orders marked {@link ByIdentity}.
 */
public sealed interface Order {
    VolumeId volumeId();

    Epoch epoch();

    /** An order that only ends or inspects the one thing it names. That is safe in any epoch, so none makes it stale. */
    sealed interface ByIdentity extends Order {}

    /** An order of a repair, to exactly the engine that runs. */
    sealed interface OnEngine extends Order {
        AttachmentId attachmentId();

        Endpoint target();
    }

    /** Creates an empty replica, or adopts the one that already has this identity. Answered with {@link Outcome.Done}. */
    @TypeName("create-replica")
    record CreateReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, DiskId diskId, Size sizeBytes)
            implements Order {}

    /**
     * Withdraws the replica's older export, marks it dirty and serves it under this epoch's name, at most once.
     * Answered with {@link Outcome.Exported}. It fails with {@code lost-writes} if the replica's server died while it
     * served this same attachment.
     */
    @TypeName("export-replica")
    record ExportReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, AttachmentId attachmentId, Size sizeBytes)
            implements Order {}

    /** Withdraws the replica's export if it is from an earlier epoch, flushes, and closes the file. Answered with {@link Outcome.Done}. */
    @TypeName("withdraw-export")
    record WithdrawExport(VolumeId volumeId, Epoch epoch, ReplicaId replicaId) implements ByIdentity {}

    /** Checks that the replica is there, whole and of this size. Answered with {@link Outcome.Done}. */
    @TypeName("verify-replica")
    record VerifyReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, Size sizeBytes) implements ByIdentity {}

    /** Leaves a tombstone, so that a late create cannot undo it, then deletes the replica. Answered with {@link Outcome.Done}. */
    @TypeName("delete-replica")
    record DeleteReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId) implements ByIdentity {}

    /**
     * Starts this epoch's engine, at most once, and kills the attachment's older one. Reads come from the first of
     * {@code replicas}. With {@code frontend}, the attachment also has a frontend and a gate for a client; without,
     * the engine only serves a repair. Answered with {@link Outcome.Started}.
     */
    @TypeName("start-engine")
    record StartEngine(
            VolumeId volumeId,
            Epoch epoch,
            AttachmentId attachmentId,
            Size sizeBytes,
            List<Endpoint> replicas,
            boolean frontend)
            implements Order {}

    /** Leaves a tombstone, drains and flushes if asked to, and ends the attachment's processes. Answered with {@link Outcome.Stopped}. */
    @TypeName("stop-attachment")
    record StopAttachment(VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, boolean drain)
            implements ByIdentity {}

    /** Mirrors the volume to the target. Answered with {@link Outcome.Done} once the target keeps up with every write. */
    @TypeName("copy-replica")
    record CopyReplica(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId rebuildId, Endpoint target)
            implements OnEngine {}

    /** Adds the copied target to the engine's quorum and ends the mirror. Answered with {@link Outcome.Done}. */
    @TypeName("splice-replica")
    record SpliceReplica(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId rebuildId, Endpoint target)
            implements OnEngine {}

    /** Makes a member of the quorum equal to the first, in place. Answered with {@link Outcome.Done}. */
    @TypeName("resync-replica")
    record ResyncReplica(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId resyncId, Endpoint target)
            implements OnEngine {}

    /** Checks that the target is served and that the engine has taken no write, and changes nothing. Answered with {@link Outcome.Done}. */
    @TypeName("check-unwritten")
    record CheckUnwritten(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId rejoinId, Endpoint target)
            implements OnEngine {}

    /** Adds the target to the quorum without a copy, if the engine has still taken no write. Answered with {@link Outcome.Done}. */
    @TypeName("rejoin-replica")
    record RejoinReplica(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId rejoinId, Endpoint target)
            implements OnEngine {}
}
