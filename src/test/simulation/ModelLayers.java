package simulation;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.hash.ChunkHasher;

/** What a modelled node does about layers, and about copies between replicas, once its fence has let an order through. */
record ModelLayers(ModelNode node, Network network) {
    /** What each layer takes on its disk. It is so much that some snapshots find no room. */
    static final Size LAYER = Size.mebibytes(384);

    private static final Outcome DONE = new Outcome.Done();

    Outcome fill(Order.Making order, ReplicaStamp stamp) {
        Endpoint from =
                order instanceof Order.FetchLayers fetch ? fetch.source() : ((Order.FillReplica) order).source();
        ModelReplica source = network.share(node, from).orElse(null);
        if (source == null) {
            return Outcome.Failed.because(FailureCode.ERROR, "the source is out of reach");
        }
        ModelReplica replica = new ModelReplica(stamp);
        if (order instanceof Order.FetchLayers) {
            if (!source.frozen.keySet().containsAll(stamp.snapshots())) {
                return Outcome.Failed.because(FailureCode.ERROR, "a layer is gone");
            }
            stamp.snapshots()
                    .forEach(snapshot -> replica.frozen.put(
                            snapshot, source.frozen.get(snapshot).clone()));
            source.storedHashes.forEach((snapshot, hashes) -> replica.storedHashes.put(snapshot, hashes.clone()));
        } else {
            SnapshotId snapshot = source.shares.get(from.export());
            replica.cached = (snapshot == null ? source.cached : source.frozen.get(snapshot)).clone();
            ContentDigest expected = ((Order.FillReplica) order).digest();
            if (expected != null
                    && !ModelScrubs.digest(replica.cached, block -> ChunkHasher.UNKNOWN)
                            .digest()
                            .equals(expected.value())) {
                return Outcome.Failed.because(FailureCode.DIFFERS, "the copy differs");
            }
            replica.flush();
        }
        node.replicas.put(order.replicaId(), replica);
        return DONE;
    }

    Outcome change(Order.OnLayers order, ModelReplica replica) {
        if (replica.broken) {
            return Outcome.Failed.because(FailureCode.ERROR, "the disk takes no writes");
        }
        if (order instanceof Order.AlignLayers align) {
            return align(align, replica);
        }
        boolean closes = order instanceof Order.Preparing || (order instanceof Order.AddLayer add && !add.serve());
        if (replica.open && closes) {
            node.withdraw(replica);
        } else if (order.shape().sizeBytes().exceeds(replica.stamp.sizeBytes())) {
            replica.exportEpoch = null;
        }
        replica.conformTo(order.shape());
        if (order instanceof Order.PrepareExpansion expansion) {
            replica.stamp = replica.stamp.allowedToGrowTo(expansion.toBytes());
        } else if (order instanceof Order.PrepareRevert revert) {
            replica.prepared = replica.frozen.get(revert.snapshotId()).clone();
            replica.stamp = replica.stamp.preparedFor(revert.operationId(), replica.stamp.freeLayer());
        } else if (order instanceof Order.AddLayer add) {
            return addLayer(add, replica);
        } else if (order instanceof Order.MergeLayer merge) {
            return merge(merge.snapshotId(), replica);
        } else if (order instanceof Order.ReshapeReplica) {
            return describe(replica, null);
        }
        return DONE;
    }

    Outcome serve(Order.Serving order, ModelReplica replica) {
        String name = order.operationId().value();
        if (order instanceof Order.OpenUpload) {
            name += "-in";
        } else if (order instanceof Order.SealUpload) {
            if (!replica.shares.keySet().remove(name + "-in") && !replica.shares.containsKey(name)) {
                return Outcome.Failed.because(FailureCode.LOST_WRITES, "the upload is gone");
            }
            replica.flush();
        }
        replica.shares.put(name, order instanceof Order.ServeSnapshot snapshot ? snapshot.snapshotId() : null);
        return order instanceof Order.ServeLayers
                ? describe(replica, name)
                : new Outcome.Exported(endpoint(replica, name));
    }

    void stop(Order.StopServing order, ModelReplica replica) {
        if (replica != null) {
            replica.shares
                    .keySet()
                    .removeIf(name -> name.startsWith(order.operationId().value()));
        }
    }

    private Outcome align(Order.AlignLayers order, ModelReplica replica) {
        node.withdraw(replica);
        replica.stamp.snapshots().stream()
                .filter(snapshot -> !order.snapshots().contains(snapshot))
                .forEach(snapshot -> merge(snapshot, replica));
        for (SizedSnapshot missed : order.missed()) {
            if (!replica.stamp.snapshots().contains(missed.snapshotId())) {
                replica.conformTo(new Shape(missed.sizeBytes(), order.shape().revertId()));
                replica.stamp = replica.stamp.frozenAs(missed.snapshotId(), replica.stamp.freeLayer());
                replica.frozen.put(missed.snapshotId(), replica.cached.clone());
            }
        }
        replica.conformTo(order.shape());
        return DONE;
    }

    private Outcome addLayer(Order.AddLayer order, ModelReplica replica) {
        if (!replica.stamp.snapshots().contains(order.snapshotId())) {
            replica.stamp = replica.stamp.frozenAs(order.snapshotId(), replica.stamp.freeLayer());
            replica.frozen.put(order.snapshotId(), replica.cached.clone());
            replica.withdrawOlderExports();
            replica.exports.add(order.snapshotId().value());
        }
        return describe(replica, order.serve() ? order.snapshotId().value() : null);
    }

    private Outcome merge(SnapshotId snapshot, ModelReplica replica) {
        int index = replica.stamp.snapshots().indexOf(snapshot);
        if (index >= 0) {
            replica.shares.clear();
            replica.withdrawOlderExports();
            replica.frozen.remove(snapshot);
            replica.stamp =
                    replica.stamp.merged(snapshot, replica.stamp.layers().get(index));
        }
        return describe(replica, null);
    }

    private Outcome describe(ModelReplica replica, String export) {
        return new Outcome.Layered(
                replica.stamp.snapshots().stream()
                        .map(snapshot -> new Outcome.Layer(snapshot, LAYER))
                        .toList(),
                export == null ? null : endpoint(replica, export),
                new Outcome.Usage(
                        new Size(LAYER.bytes() * replica.stamp.snapshots().size()), LAYER));
    }

    private Endpoint endpoint(ModelReplica replica, String export) {
        return node.endpointOf(replica.stamp.replicaId()).named(export);
    }
}
