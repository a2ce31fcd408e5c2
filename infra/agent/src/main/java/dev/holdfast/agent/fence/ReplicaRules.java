package dev.holdfast.agent.fence;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Shape;
import java.util.Optional;
import java.util.stream.Stream;

/** The fence's rules for orders about a replica. {@code next} has the order's epoch already. */
record ReplicaRules(Fence fence, VolumeRecord next, Observed seen) {
    FenceVerdict create(Order.Making order) {
        if (!fence.disks().contains(order.diskId())) {
            return Fence.refuse(FailureCode.WRONG_IDENTITY, "This node has no disk " + order.diskId() + ".");
        }
        return deleted(order.replicaId())
                .or(() -> foreign(order, order.replicaId()))
                .or(() -> otherShape(order.shape()))
                .or(() -> vanished(order.replicaId()))
                .orElseGet(() -> seen.stamp() == null
                        ? new FenceVerdict.Proceed(next, ReplicaStamp.fresh(fence.clusterId(), order))
                        : new FenceVerdict.AlreadyDone(next));
    }

    FenceVerdict export(Order.ExportReplica order) {
        return deleted(order.replicaId())
                .or(() -> EngineRules.stopped(next, order.attachmentId()))
                .or(() -> unusable(order))
                .or(() -> otherShape(order.shape()))
                .orElseGet(() -> exportOnce(order, requireNonNull(seen.stamp())));
    }

    FenceVerdict withdraw(Order.WithdrawExport order) {
        boolean overtaken = Stream.concat(
                        next.exportOf(order.replicaId()).map(VolumeRecord.ExportStart::epoch).stream(),
                        Stream.ofNullable(seen.exportEpoch()))
                .anyMatch(served -> !served.isBefore(order.epoch()));
        return foreign(order, order.replicaId())
                .orElseGet(() -> overtaken || !seen.replicaOpen()
                        ? new FenceVerdict.AlreadyDone(next)
                        : new FenceVerdict.Proceed(next, null));
    }

    FenceVerdict verify(Order.VerifyReplica order) {
        return unusable(order)
                .or(() -> Optional.ofNullable(seen.stamp())
                        .filter(stamp -> !stamp.passesFor(order.sizeBytes()))
                        .flatMap(stamp -> otherShape(new Shape(order.sizeBytes(), null))))
                .or(() -> deleted(order.replicaId()))
                .orElseGet(() -> new FenceVerdict.Proceed(next, null));
    }

    FenceVerdict delete(Order.DeleteReplica order) {
        return foreign(order, order.replicaId())
                .orElseGet(() -> new FenceVerdict.Proceed(next.deleting(order.replicaId()), null));
    }

    private FenceVerdict exportOnce(Order.ExportReplica order, ReplicaStamp stamp) {
        var start = new VolumeRecord.ExportStart(order.replicaId(), order.attachmentId(), order.epoch());
        var earlier =
                next.exportOf(order.replicaId()).filter(noted -> noted.epoch().equals(order.epoch()));
        if (earlier.isPresent() && !earlier.get().equals(start)) {
            return Fence.refuse(
                    FailureCode.WRONG_IDENTITY,
                    "Epoch %s belongs to %s."
                            .formatted(order.epoch(), earlier.get().attachmentId()));
        }
        if (earlier.isPresent() && order.epoch().equals(seen.exportEpoch())) {
            return new FenceVerdict.AlreadyDone(next);
        }
        // Noted, still open and not served means that the agent died halfway. That same start may be finished.
        if (earlier.isPresent() && !seen.replicaOpen()) {
            return Fence.refuse(
                    FailureCode.LOST,
                    "The export of %s in epoch %s is gone.".formatted(order.replicaId(), order.epoch()));
        }
        if (!seen.replicaOpen() && order.attachmentId().equals(stamp.dirtyFor())) {
            return Fence.refuse(
                    FailureCode.LOST_WRITES,
                    "The replica server died while %s served %s.".formatted(order.replicaId(), order.attachmentId()));
        }
        return new FenceVerdict.Proceed(
                next.exporting(start), stamp.conformedTo(order.shape()).dirty(order.attachmentId()));
    }

    Optional<FenceVerdict> deleted(ReplicaId replica) {
        return next.deletedReplicas().contains(replica)
                ? Optional.of(Fence.refuse(FailureCode.STALE, replica + " has been deleted."))
                : Optional.empty();
    }

    /** A replica that was used may have taken writes or layers, so a late repeat of its create must not put an empty one in its place. */
    private Optional<FenceVerdict> vanished(ReplicaId replica) {
        return seen.stamp() == null && next.hasUsed(replica)
                ? Optional.of(Fence.refuse(FailureCode.MISSING, replica + " was in use here, and its files are gone."))
                : Optional.empty();
    }

    Optional<FenceVerdict> unusable(Order.OnReplica order) {
        return seen.stamp() == null
                ? Optional.of(Fence.refuse(FailureCode.MISSING, order.replicaId() + " is not on this node."))
                : foreign(order, order.replicaId());
    }

    private Optional<FenceVerdict> foreign(Order order, ReplicaId replica) {
        return Optional.ofNullable(seen.stamp())
                .filter(stamp -> !stamp.isOf(fence.clusterId(), order.volumeId(), replica))
                .map(stamp -> Fence.refuse(
                        FailureCode.WRONG_IDENTITY,
                        "The directory of %s is stamped as %s of %s in %s."
                                .formatted(replica, stamp.replicaId(), stamp.volumeId(), stamp.clusterId())));
    }

    Optional<FenceVerdict> otherShape(Shape shape) {
        return Optional.ofNullable(seen.stamp())
                .flatMap(stamp -> stamp.objectionTo(shape))
                .map(why -> Fence.refuse(FailureCode.WRONG_IDENTITY, why));
    }
}
