package dev.holdfast.agent.fence;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Text;
import java.util.List;
import java.util.Optional;

/**
 * The fence's rules for orders about a replica's layers, and about what it serves outside an engine. An order on the layers
 * that may proceed comes with the stamp that has its shape.
 */
record LayerRules(ReplicaRules replicas, VolumeRecord next, Observed seen) {
    FenceVerdict decide(Order.OnReplica order) {
        if (order instanceof Order.StopServing stop) {
            return new FenceVerdict.Proceed(next.ending(keyOf(stop, stop.operationId())), null);
        }
        return replicas.deleted(order.replicaId())
                .or(() -> replicas.unusable(order))
                .orElseGet(() -> {
                    ReplicaStamp stamp = requireNonNull(seen.stamp());
                    if (order instanceof Order.ExportSnapshots export) {
                        return exportSnapshots(export, stamp);
                    } else if (order instanceof Order.HashReplica hash) {
                        return exportSnapshots(hash.exportOrder(), stamp);
                    } else if (order instanceof Order.CheckSnapshot check) {
                        return lacking(stamp, check.snapshot().snapshotId())
                                .orElse(new FenceVerdict.Proceed(next, null));
                    } else if (order instanceof Order.UploadBackup upload) {
                        return lacking(stamp, upload.snapshotId()).orElse(new FenceVerdict.Proceed(next, null));
                    } else if (order instanceof Order.StoreHashes) {
                        return new FenceVerdict.Proceed(next, null);
                    }
                    return order instanceof Order.OnLayers change
                            ? replicas.otherShape(change.shape()).orElseGet(() -> change(change, stamp))
                            : serve((Order.Serving) order, stamp);
                });
    }

    private FenceVerdict change(Order.OnLayers order, ReplicaStamp stamp) {
        ReplicaStamp conformed = stamp.conformedTo(order.shape());
        if (order instanceof Order.AddLayer add) {
            return addLayer(add, conformed);
        } else if (order instanceof Order.AlignLayers align) {
            return align(align, stamp);
        } else if (order instanceof Order.MergeLayer merge) {
            return new FenceVerdict.Proceed(next.ending(keyOf(merge, merge.snapshotId())), conformed);
        } else if (order instanceof Order.Preparing preparing && stamp.isPreparedFor(preparing.operationId())) {
            return new FenceVerdict.AlreadyDone(next);
        } else if (order instanceof Order.PrepareRevert revert) {
            return lacking(stamp, revert.snapshotId()).orElse(new FenceVerdict.Proceed(next, conformed));
        }
        return new FenceVerdict.Proceed(next, conformed);
    }

    private FenceVerdict addLayer(Order.AddLayer order, ReplicaStamp conformed) {
        int index = conformed.snapshots().indexOf(order.snapshotId());
        if (next.hasEnded(keyOf(order, order.snapshotId()))
                || (index >= 0 && index < conformed.snapshots().size() - 1)) {
            return Fence.refuse(FailureCode.STALE, order.snapshotId() + " has been deleted, or has later ones.");
        } else if (order.serve() && !order.epoch().equals(seen.exportEpoch())) {
            return Fence.refuse(
                    FailureCode.LOST,
                    "The export of %s in epoch %s is gone.".formatted(order.replicaId(), order.epoch()));
        }
        return new FenceVerdict.Proceed(next, conformed);
    }

    /** An export starts once in an epoch, so a replica that has had it cannot be closed again. */
    private FenceVerdict align(Order.AlignLayers order, ReplicaStamp stamp) {
        if (next.exportOf(order.replicaId())
                .filter(start -> start.epoch().equals(order.epoch()))
                .isPresent()) {
            return order.epoch().equals(seen.exportEpoch())
                            && stamp.snapshots().equals(order.snapshots())
                            && stamp.sizeBytes().equals(order.shape().sizeBytes())
                    ? new FenceVerdict.AlreadyDone(next)
                    : Fence.refuse(
                            FailureCode.LOST,
                            "%s has been exported in epoch %s already.".formatted(order.replicaId(), order.epoch()));
        } else if (order.afterError() && seen.replicaOpen()) {
            return Fence.refuse(
                    FailureCode.WRITTEN,
                    "The disk of " + order.replicaId()
                            + " has failed a request, and its replica server has not restarted since.");
        }
        List<SnapshotId> present =
                stamp.snapshots().stream().filter(order.snapshots()::contains).toList();
        boolean fits = present.containsAll(order.kept())
                && present.equals(order.snapshots().subList(0, present.size()))
                && order.missed().stream()
                        .allMatch(missed -> present.contains(missed.snapshotId())
                                || !stamp.sizeBytes().exceeds(missed.sizeBytes()));
        return fits
                ? new FenceVerdict.Proceed(next, null)
                : Fence.refuse(
                        FailureCode.WRONG_IDENTITY,
                        "The layers of " + order.replicaId() + " cannot become the volume's.");
    }

    private FenceVerdict exportSnapshots(Order.ExportSnapshots order, ReplicaStamp stamp) {
        if (!order.epoch().equals(seen.exportEpoch())) {
            return Fence.refuse(
                    FailureCode.LOST,
                    "The export of %s in epoch %s is gone.".formatted(order.replicaId(), order.epoch()));
        }
        return order.snapshots().stream()
                .flatMap(snapshot -> lacking(stamp, snapshot).stream())
                .findFirst()
                .orElse(new FenceVerdict.Proceed(next, null));
    }

    private FenceVerdict serve(Order.Serving order, ReplicaStamp stamp) {
        String key = keyOf(order, order.operationId());
        String upload = key + "/upload";
        boolean uploads = order instanceof Order.OpenUpload || order instanceof Order.SealUpload;
        if (next.hasEnded(key) || (order instanceof Order.OpenUpload && next.hasEnded(upload))) {
            return Fence.refuse(FailureCode.STALE, "The transfer of " + order.operationId() + " is over.");
        } else if (uploads
                && (stamp.history() != null || next.exportOf(order.replicaId()).isPresent())) {
            return Fence.refuse(FailureCode.STALE, order.replicaId() + " is in use already.");
        } else if (order instanceof Order.ServeSnapshot snapshot) {
            return lacking(stamp, snapshot.snapshotId()).orElse(new FenceVerdict.Proceed(next, null));
        }
        return new FenceVerdict.Proceed(order instanceof Order.SealUpload ? next.ending(upload) : next, null);
    }

    private static Optional<FenceVerdict> lacking(ReplicaStamp stamp, SnapshotId snapshot) {
        return stamp.snapshots().contains(snapshot)
                ? Optional.empty()
                : Optional.of(
                        Fence.refuse(FailureCode.MISSING, stamp.replicaId() + " has no snapshot " + snapshot + "."));
    }

    private static String keyOf(Order.OnReplica order, Text what) {
        return order.replicaId() + "/" + what.value();
    }
}
