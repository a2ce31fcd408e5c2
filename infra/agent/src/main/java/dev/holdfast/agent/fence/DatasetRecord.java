package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/**
 * What a node remembers about a local volume. It stays after the volume is deleted, so that every order for the volume is
 * known to be for a pool, even while that is missing.
 *
 * @param mayGrowTo the largest size that an expansion has prepared
 * @param mayRevert the revert that has been prepared
 * @param use the attachment that the dataset has been mounted for, until it is unmounted
 */
public record DatasetRecord(
        VolumeId volumeId,
        ReplicaId replicaId,
        DiskId diskId,
        Shape shape,
        @Nullable Size mayGrowTo,
        @Nullable Revert mayRevert,
        @Nullable Use use) {
    public record Revert(OperationId id, SnapshotId snapshotId) {}

    public record Use(AttachmentId attachmentId, Epoch epoch) {}

    public static DatasetRecord fresh(Order.Making order) {
        return new DatasetRecord(order.volumeId(), order.replicaId(), order.diskId(), order.shape(), null, null, null);
    }

    /** Only what an order for this very replica has prepared. */
    boolean canTakeOn(Shape next) {
        return canHave(next.sizeBytes())
                && (!needsRevertFor(next)
                        || (mayRevert != null && mayRevert.id().equals(next.revertId())));
    }

    boolean canHave(Size size) {
        return size.equals(shape.sizeBytes())
                || (mayGrowTo != null && size.exceeds(shape.sizeBytes()) && !size.exceeds(mayGrowTo));
    }

    /** A volume that a recovery has adopted from its files alone knows of no revert. */
    public boolean needsRevertFor(Shape next) {
        return next.revertId() != null && !next.revertId().equals(shape.revertId());
    }

    public DatasetRecord shaped(Shape next) {
        return new DatasetRecord(volumeId, replicaId, diskId, next, null, null, use);
    }

    /** A late order of an earlier attempt takes nothing back. */
    public DatasetRecord growingTo(Size size) {
        return canHave(size) ? this : new DatasetRecord(volumeId, replicaId, diskId, shape, size, mayRevert, use);
    }

    public DatasetRecord reverting(Revert revert) {
        return new DatasetRecord(volumeId, replicaId, diskId, shape, mayGrowTo, revert, use);
    }

    public DatasetRecord usedBy(@Nullable Use next) {
        return new DatasetRecord(volumeId, replicaId, diskId, shape, mayGrowTo, mayRevert, next);
    }
}
