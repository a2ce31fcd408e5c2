package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Shape;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The fence's rules for a local volume. {@code next} has the order's epoch already, and {@code known} is absent before the first create. */
public record DatasetRules(VolumeRecord next, @Nullable DatasetRecord known) {
    public FenceVerdict decide(Order order) {
        if (order instanceof Order.DeleteReplica delete) {
            return proceed(next.deleting(delete.replicaId()));
        } else if (order instanceof Order.StopAttachment stop) {
            return proceed(next.stopping(stop.attachmentId()));
        } else if (order instanceof Order.WithdrawExport || order instanceof Order.StopServing) {
            return proceed(next);
        }
        return ended(order)
                .or(() -> unfit(order))
                .orElseGet(() -> proceed(
                        order instanceof Order.MergeLayer merge
                                ? next.ending(merge.snapshotId().value())
                                : next));
    }

    private Optional<FenceVerdict> ended(Order order) {
        ReplicaId replica =
                order instanceof Order.OnReplica about ? about.replicaId() : known == null ? null : known.replicaId();
        if (replica != null && next.deletedReplicas().contains(replica)) {
            return Optional.of(Fence.refuse(FailureCode.STALE, replica + " has been deleted."));
        } else if (order instanceof Order.AddLayer add
                && next.hasEnded(add.snapshotId().value())) {
            return Optional.of(Fence.refuse(FailureCode.STALE, add.snapshotId() + " has been deleted."));
        } else if (order instanceof Order.ExportReplica export) {
            return EngineRules.stopped(next, export.attachmentId());
        }
        return order instanceof Order.StartEngine start
                ? EngineRules.stopped(next, start.attachmentId())
                : Optional.empty();
    }

    private Optional<FenceVerdict> unfit(Order order) {
        if (known == null) {
            return order instanceof Order.Making
                    ? Optional.empty()
                    : Optional.of(Fence.refuse(FailureCode.MISSING, order.volumeId() + " is not on this node."));
        } else if (order instanceof Order.OnReplica about && !about.replicaId().equals(known.replicaId())) {
            return wrong("This node has %s as %s, not as %s."
                    .formatted(order.volumeId(), known.replicaId(), about.replicaId()));
        } else if (order instanceof Order.Making make
                && !(make.diskId().equals(known.diskId()) && make.shape().equals(known.shape()))) {
            return wrong("%s was made on %s, and has %s.".formatted(known.replicaId(), known.diskId(), known.shape()));
        } else if (order instanceof Order.VerifyReplica verify && !known.canHave(verify.sizeBytes())) {
            return wrong("%s has %s, not %s."
                    .formatted(known.replicaId(), known.shape().sizeBytes(), verify.sizeBytes()));
        }
        DatasetRecord record = known;
        return shapeOf(order)
                .filter(shape -> !record.canTakeOn(shape))
                .flatMap(shape -> wrong("%s has %s, and was not prepared for %s."
                        .formatted(record.replicaId(), record.shape(), shape)));
    }

    /** What the dataset has to have become before the order is carried out. */
    public static Optional<Shape> shapeOf(Order order) {
        if (order instanceof Order.OnLayers onLayers) {
            return Optional.of(onLayers.shape());
        }
        return order instanceof Order.ExportReplica export ? Optional.of(export.shape()) : Optional.empty();
    }

    private static Optional<FenceVerdict> wrong(String detail) {
        return Optional.of(Fence.refuse(FailureCode.WRONG_IDENTITY, detail));
    }

    private static FenceVerdict proceed(VolumeRecord record) {
        return new FenceVerdict.Proceed(record, null);
    }
}
