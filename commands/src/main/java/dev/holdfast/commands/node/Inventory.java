package dev.holdfast.commands.node;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a node really holds, as its agent finds it on its disks and among its processes. It is a measurement, not an event. */
public record Inventory(
        List<DiskUsage> disks,
        List<HeldReplica> replicas,
        List<HeldAttachment> attachments,
        List<Stranger> strangers,
        @Nullable List<ReplicaUsage> usage) {

    public static final Inventory EMPTY = new Inventory(List.of(), List.of(), List.of(), List.of());

    /** An agent of 0.3.0 sends no usage. */
    public Inventory {
        usage = Objects.requireNonNullElse(usage, List.of());
    }

    public Inventory(
            List<DiskUsage> disks,
            List<HeldReplica> replicas,
            List<HeldAttachment> attachments,
            List<Stranger> strangers) {
        this(disks, replicas, attachments, strangers, List.of());
    }

    @Override
    public List<ReplicaUsage> usage() {
        return Objects.requireNonNull(usage);
    }

    /**
     * The size and free space of the file system that the disk is on. Both are zero while it is missing.
     *
     * @param fault why the disk takes no writes, if it does not
     */
    public record DiskUsage(
            DiskId id,
            String path,
            Size totalBytes,
            Size freeBytes,
            @Nullable String fault) {
        public DiskUsage(DiskId id, String path, Size totalBytes, Size freeBytes) {
            this(id, path, totalBytes, freeBytes, null);
        }
    }

    /** A directory that is stamped as a replica of this cluster, and has all of its layers. */
    public record HeldReplica(VolumeId volumeId, ReplicaId replicaId, String path) {}

    /** What a replica takes on its disk, with its snapshots. {@code snapshots} is absent if it has none, or while their files change. */
    public record ReplicaUsage(
            ReplicaId replicaId, Size usedBytes, @Nullable SnapshotUsage snapshots) {}

    /** What these snapshots hold together. */
    public record SnapshotUsage(List<SnapshotId> snapshotIds, Size sizeBytes) {}

    /** An attachment that has a live process. */
    public record HeldAttachment(VolumeId volumeId, AttachmentId attachmentId) {}

    /** Something among the replicas that is not a whole replica of this cluster, or a disk or a mount that is not as it should be. */
    public record Stranger(Kind kind, String path, String detail) {
        /** The kind of finding. */
        public enum Kind {
            UNKNOWN_FILE,
            MISSING_DISK,
            RESIZE_FAILURE
        }
    }
}
