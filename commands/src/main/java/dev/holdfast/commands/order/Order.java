package dev.holdfast.commands.order;

import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    /** An order about one replica's files. */
    sealed interface OnReplica extends Order {
        ReplicaId replicaId();
    }

    /** An order that makes a replica, whole or not at all, or adopts the one that already has this identity. */
    sealed interface Making extends OnReplica {
        DiskId diskId();

        Shape shape();
    }

    /** An order that changes a replica's layers, once the replica has taken on the shape. */
    sealed interface OnLayers extends OnReplica {
        Shape shape();
    }

    /** An order that has a replica serve something for one operation, until {@link StopServing}, whatever the epoch does. */
    sealed interface Serving extends OnReplica {
        OperationId operationId();
    }

    /** An order that takes as long as its data does, so it has no deadline. It is given up when its node is unreachable. */
    sealed interface Lengthy extends Order {
        OperationId operationId();
    }

    /** An order to exactly the engine that runs, about these exports. */
    sealed interface OnEngine extends Order {
        AttachmentId attachmentId();

        List<Endpoint> replicas();
    }

    /** An order that the agents of 0.3.0 cannot read. */
    sealed interface SinceFormat4 extends Order {}

    /** An order for which the node gets a backup target's secrets, as long as it is open. */
    sealed interface WithTarget extends SinceFormat4 {
        OperationId operationId();

        TargetName target();
    }

    /** A target's own order, which any node can carry out. The volume need not be one of this cluster, and the epoch means nothing. */
    sealed interface OfTarget extends WithTarget {}

    /** An order that makes a top layer, and leaves it unused until a {@link Shape} names the operation. */
    sealed interface Preparing extends OnLayers, Lengthy {}

    /** One of those that is a step of a repair. */
    sealed interface Repair extends OnEngine {
        Endpoint target();

        @Override
        default List<Endpoint> replicas() {
            return List.of(target());
        }
    }

    /** One of those that makes its target a member. The terms are for the larger set. */
    sealed interface Joining extends Repair {
        @Nullable
        EngineTerms terms();
    }

    /** Makes an empty replica. Answered with {@link Outcome.Done}. */
    @TypeName("create-replica")
    record CreateReplica(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            DiskId diskId,
            Size sizeBytes,
            @Nullable OperationId revertId)
            implements Making {
        @Override
        public Shape shape() {
            return new Shape(sizeBytes, revertId);
        }
    }

    /**
     * Withdraws the replica's older export, marks it dirty and serves it under this epoch's name, at most once.
     * Answered with {@link Outcome.Exported}. It fails with {@code lost-writes} if the replica's server died while it
     * served this same attachment.
     */
    @TypeName("export-replica")
    record ExportReplica(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            AttachmentId attachmentId,
            Size sizeBytes,
            @Nullable OperationId revertId)
            implements OnReplica {
        public Shape shape() {
            return new Shape(sizeBytes, revertId);
        }
    }

    /** Withdraws the replica's export if it is from an earlier epoch, flushes, and closes the file. Answered with {@link Outcome.Done}. */
    @TypeName("withdraw-export")
    record WithdrawExport(VolumeId volumeId, Epoch epoch, ReplicaId replicaId) implements ByIdentity, OnReplica {}

    /** Checks that the replica is there, whole and of this size. Answered with {@link Outcome.Done}. */
    @TypeName("verify-replica")
    record VerifyReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, Size sizeBytes)
            implements ByIdentity, OnReplica {}

    /** Leaves a tombstone, so that a late create cannot undo it, then deletes the replica. Answered with {@link Outcome.Done}. */
    @TypeName("delete-replica")
    record DeleteReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId) implements ByIdentity, OnReplica {}

    /**
     * Has the node's engine serve the attachment in this epoch, at most once. Reads come from the first of {@code replicas}. With {@code
     * frontend}, the attachment also has a frontend for a client; without, the engine only serves a repair. Answered with {@link
     * Outcome.Started}.
     *
     * @param diverged the replicas that await a resync. 0.3.0 did not say.
     * @param lastEngine the epoch of the last engine that may have taken a write. A map from before it lacks those writes.
     */
    @TypeName("start-engine")
    record StartEngine(
            VolumeId volumeId,
            Epoch epoch,
            AttachmentId attachmentId,
            Size sizeBytes,
            List<Endpoint> replicas,
            boolean frontend,
            @Nullable List<ReplicaId> diverged,
            @Nullable EngineTerms terms,
            @Nullable Epoch lastEngine)
            implements Order {
        public boolean replicasMayDiffer() {
            return diverged == null ? replicas.size() > 1 : !diverged.isEmpty();
        }
    }

    /** Leaves a tombstone, drains and flushes if asked to, and ends the attachment's processes. Answered with {@link Outcome.Stopped}. */
    @TypeName("stop-attachment")
    record StopAttachment(VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, boolean drain)
            implements ByIdentity {}

    /** Has the attachment's engine drop no more replicas by itself, and say which it has. Answered with {@link Outcome.Revoked}. */
    @TypeName("revoke-permit")
    record RevokePermit(VolumeId volumeId, Epoch epoch, AttachmentId attachmentId) implements SinceFormat4 {}

    /** Copies the volume to the target. Answered with {@link Outcome.Copied} once the target keeps up with every write. */
    @TypeName("copy-replica")
    record CopyReplica(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId rebuildId, Endpoint target)
            implements Repair {}

    /** Makes the copied target a member. Answered with {@link Outcome.Done}. */
    @TypeName("splice-replica")
    record SpliceReplica(
            VolumeId volumeId,
            Epoch epoch,
            AttachmentId attachmentId,
            OperationId rebuildId,
            Endpoint target,
            @Nullable EngineTerms terms)
            implements Joining {}

    /**
     * Makes all members equal where writes are in doubt. Answered with {@link Outcome.Copied}. An engine of 0.3.0 mends only the target,
     * and answers with {@link Outcome.Done}.
     */
    @TypeName("resync-replica")
    record ResyncReplica(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId resyncId, Endpoint target)
            implements Repair {}

    /** Checks that the engine can reach the target and has not written to it in this epoch, and changes nothing. Answered with {@link Outcome.Done}. */
    @TypeName("check-unwritten")
    record CheckUnwritten(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId rejoinId, Endpoint target)
            implements Repair {}

    /**
     * Copies to a returned replica what it has missed: first each of the snapshots, and then the volume. Answered with {@link
     * Outcome.Copied} once the target keeps up with every write.
     */
    @TypeName("catch-up-replica")
    record CatchUpReplica(
            VolumeId volumeId,
            Epoch epoch,
            AttachmentId attachmentId,
            OperationId rejoinId,
            Endpoint target,
            List<Endpoint> members,
            List<SizedSnapshot> missed)
            implements Repair, SinceFormat4 {}

    /** Makes the target a member again, once it has caught up. Answered with {@link Outcome.Done}. */
    @TypeName("rejoin-replica")
    record RejoinReplica(
            VolumeId volumeId,
            Epoch epoch,
            AttachmentId attachmentId,
            OperationId rejoinId,
            Endpoint target,
            @Nullable EngineTerms terms)
            implements Joining {}

    /**
     * Closes and checks a returned replica, and gives it the volume's layers: it merges away every snapshot but those {@code kept} and
     * {@code missed}, adds the missed ones, and takes on the shape. Answered with {@link Outcome.Done}.
     *
     * @param afterError its disk has failed a request, so it is refused while the same replica server still has it open
     */
    @TypeName("align-layers")
    record AlignLayers(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            Shape shape,
            OperationId operationId,
            List<SnapshotId> kept,
            List<SizedSnapshot> missed,
            boolean afterError)
            implements OnLayers, Lengthy, SinceFormat4 {
        public List<SnapshotId> snapshots() {
            return Stream.concat(kept.stream(), missed.stream().map(SizedSnapshot::snapshotId))
                    .toList();
        }
    }

    /** Serves these snapshots to the engine, beside this epoch's export and for as long as that. Answered with {@link Outcome.Done}. */
    @TypeName("export-snapshots")
    record ExportSnapshots(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, List<SnapshotId> snapshots)
            implements OnReplica, SinceFormat4 {}

    /**
     * Hashes the replica's next part, and serves the report and the snapshots to the engine, as long as this epoch's export. Answered with
     * {@link Outcome.Done}.
     */
    @TypeName("hash-replica")
    record HashReplica(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            OperationId operationId,
            int round,
            Size fromBytes,
            List<SnapshotId> snapshots,
            long bytesPerSecond)
            implements OnReplica, Lengthy, SinceFormat4 {
        public ExportSnapshots exportOrder() {
            return new ExportSnapshots(volumeId, epoch, replicaId, snapshots);
        }
    }

    /** Hashes one snapshot, or only how it differs from the older one {@code since}. It runs beside any other work, and writes nothing. Answered with {@link Outcome.Checked}. */
    @TypeName("check-snapshot")
    record CheckSnapshot(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            OperationId operationId,
            SizedSnapshot snapshot,
            @Nullable SnapshotId since)
            implements OnReplica, SinceFormat4 {}

    /** Compares the members' reports, and mends what differs. Answered with {@link Outcome.Scrubbed}. */
    @TypeName("mend-replicas")
    record MendReplicas(
            VolumeId volumeId,
            Epoch epoch,
            AttachmentId attachmentId,
            OperationId operationId,
            List<Endpoint> replicas,
            ScrubRound round)
            implements OnEngine, Lengthy, SinceFormat4 {}

    /**
     * Stores the snapshots' hashes from that round's report, within {@code compared} and where it has none yet. Answered with {@link Outcome.Done}.
     *
     * @param unconfirmed where it stores none
     * @param overruled where it forgets those that it has
     */
    @TypeName("store-hashes")
    record StoreHashes(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            OperationId operationId,
            int round,
            List<SnapshotId> snapshots,
            ByteRange compared,
            List<ByteRange> unconfirmed,
            List<ByteRange> overruled)
            implements OnReplica, Lengthy, SinceFormat4 {}

    /** Makes sure that the replica could have the larger size, and notes that it may. Answered with {@link Outcome.Done}. */
    @TypeName("prepare-expansion")
    record PrepareExpansion(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, Shape shape, Size toBytes)
            implements OnLayers {}

    /** Makes a top layer that reads as the snapshot does, and leaves it unused. Answered with {@link Outcome.Done}. */
    @TypeName("prepare-revert")
    record PrepareRevert(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            Shape shape,
            OperationId operationId,
            SnapshotId snapshotId)
            implements Preparing {}

    /** Does no more than take on the shape. Answered with {@link Outcome.Layered}, or by an agent of 0.3.0 with {@link Outcome.Done}. */
    @TypeName("reshape-replica")
    record ReshapeReplica(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, Shape shape) implements OnLayers {}

    /**
     * Puts an empty layer on top. With {@code serve}, that is served beside this epoch's export, which goes on taking
     * writes. Answered with {@link Outcome.Layered}.
     */
    @TypeName("add-layer")
    record AddLayer(
            VolumeId volumeId, Epoch epoch, ReplicaId replicaId, Shape shape, SnapshotId snapshotId, boolean serve)
            implements OnLayers {}

    /** Flushes, and moves the engine to these exports of its members between two writes. Answered with {@link Outcome.Done}. */
    @TypeName("switch-layers")
    record SwitchLayers(
            VolumeId volumeId, Epoch epoch, AttachmentId attachmentId, OperationId operationId, List<Endpoint> replicas)
            implements OnEngine {}

    /** Leaves a tombstone, and merges the snapshot's layer with the next. Answered with {@link Outcome.Layered}. */
    @TypeName("merge-layer")
    record MergeLayer(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            Shape shape,
            OperationId operationId,
            SnapshotId snapshotId)
            implements OnLayers, Lengthy {}

    /** Serves each snapshot's file, read-only. Answered with {@link Outcome.Layered}. */
    @TypeName("serve-layers")
    record ServeLayers(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, OperationId operationId)
            implements Serving {}

    /** Makes a replica that has those files under an empty layer. Answered with {@link Outcome.Done}. */
    @TypeName("fetch-layers")
    record FetchLayers(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            DiskId diskId,
            Shape shape,
            OperationId operationId,
            Endpoint source,
            List<Outcome.Layer> layers)
            implements Making, Lengthy {}

    /** Serves the snapshot, read-only: to a client if {@code toClient}, and otherwise to nodes. Answered with {@link Outcome.Exported}. */
    @TypeName("serve-snapshot")
    record ServeSnapshot(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            OperationId operationId,
            SnapshotId snapshotId,
            @Nullable Boolean toClient)
            implements Serving {}

    /** Serves a replica that has never been served, for a client to write an image to. Answered with {@link Outcome.Exported}. */
    @TypeName("open-upload")
    record OpenUpload(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, OperationId operationId)
            implements Serving {}

    /** Shuts that client out, flushes, and serves the replica read-only. Answered with {@link Outcome.Exported}. */
    @TypeName("seal-upload")
    record SealUpload(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, OperationId operationId)
            implements Serving, Lengthy {}

    /** Makes a replica that has the source's content, and fails if that does not match a {@code digest}. Answered with {@link Outcome.Done}. */
    @TypeName("fill-replica")
    record FillReplica(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            DiskId diskId,
            Shape shape,
            OperationId operationId,
            Endpoint source,
            @Nullable ContentDigest digest)
            implements Making, Lengthy {}

    /** Leaves a tombstone, and ends what the replica serves for the operation. Answered with {@link Outcome.Done}. */
    @TypeName("stop-serving")
    record StopServing(VolumeId volumeId, Epoch epoch, ReplicaId replicaId, OperationId operationId)
            implements ByIdentity, OnReplica {}

    /**
     * Sends the target what it lacks of the snapshot, and lists the backup if what was read has the {@code digest} of a {@link CheckSnapshot} since the base. It
     * changes nothing on the node, so a new epoch does not make it stale. Answered with {@link Outcome.Uploaded}.
     */
    @TypeName("upload-backup")
    record UploadBackup(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            OperationId operationId,
            TargetName target,
            Description backup,
            SnapshotId snapshotId,
            @Nullable BackupBase base,
            ContentDigest digest)
            implements OnReplica, Lengthy, WithTarget {
        public record Description(
                BackupId id,
                BackupName name,
                VolumeName volume,
                int replicaCount,
                Map<String, String> labels,
                @Nullable ScheduleName schedule) {}
    }

    /** Makes a replica that has the backup's content. Answered with {@link Outcome.Done}. */
    @TypeName("restore-replica")
    record RestoreReplica(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            DiskId diskId,
            Shape shape,
            OperationId operationId,
            TargetName target,
            BackupRef backup)
            implements Making, Lengthy, WithTarget {}

    /**
     * Makes a top layer over the newest snapshot that reads as the backup does. Answered with {@link Outcome.Done}.
     *
     * @param held the backup that the snapshot holds, if that is known
     */
    @TypeName("prepare-restore")
    record PrepareRestore(
            VolumeId volumeId,
            Epoch epoch,
            ReplicaId replicaId,
            Shape shape,
            OperationId operationId,
            TargetName target,
            BackupRef backup,
            @Nullable BackupId held)
            implements Preparing, WithTarget {}

    /** Reads a backup through, and checks every block. Answered with {@link Outcome.Done}. */
    @TypeName("read-backup")
    record ReadBackup(VolumeId volumeId, Epoch epoch, OperationId operationId, TargetName target, BackupId backupId)
            implements OfTarget {}

    /** Deletes these backups of the volume, and frees the space that none of its others needs. Answered with {@link Outcome.CleanedUp}. */
    @TypeName("clean-up-target")
    record CleanUpTarget(
            VolumeId volumeId, Epoch epoch, OperationId operationId, TargetName target, List<BackupId> delete)
            implements OfTarget {}
}
