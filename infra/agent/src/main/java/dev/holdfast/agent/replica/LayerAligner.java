package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import java.io.IOException;
import java.nio.file.Path;

/** Readies a returned replica for its catch-up. Each change is stamped by itself, so the work can be cut short and repeated. */
record LayerAligner(
        Admission admission, Replicas replicas, LayerOrders layers, LayerMerger merger, TransferExports transfers) {

    Step begin(Delivery delivery, Order.AlignLayers order) throws IOException, OrderFailedException {
        Step done = new Step.Answer(new Outcome.Done());
        Observed seen = replicas.observe(order.replicaId());
        if (admission.admit(delivery, seen) instanceof FenceVerdict.AlreadyDone) {
            return done;
        }
        LayerChain chain = replicas.writable(requireNonNull(seen.stamp()));
        if (seen.replicaOpen()) {
            chain = layers.close(chain);
        }
        if (chain.stamp().dirtyFor() != null
                || (order.afterError()
                        && order.snapshots().containsAll(chain.stamp().snapshots()))) {
            chain = checkAsOnDisk(chain);
        }
        for (SnapshotId snapshot : chain.stamp().snapshots()) {
            if (!order.snapshots().contains(snapshot)) {
                Order.MergeLayer merge = new Order.MergeLayer(
                        order.volumeId(),
                        order.epoch(),
                        order.replicaId(),
                        order.shape(),
                        order.operationId(),
                        snapshot);
                Step merging = merger.begin(merge, chain, transfers, () -> begin(delivery, order));
                return merging instanceof Step.Answer ? begin(delivery, order) : merging;
            }
        }
        chain = merger.stop(chain);
        for (SizedSnapshot missed : order.missed()) {
            if (chain.indexOf(missed.snapshotId()) < 0) {
                chain = layers.conform(
                                chain,
                                new Shape(missed.sizeBytes(), order.shape().revertId()))
                        .freeze(missed.snapshotId());
            }
        }
        layers.conform(chain, order.shape());
        return done;
    }

    /**
     * After a failed flush, the kernel keeps pages that the disk lacks, and a comparison would find them equal. What the replica has lost is
     * marked in the engine's map, so it is no longer dirty.
     */
    private LayerChain checkAsOnDisk(LayerChain found) throws IOException, OrderFailedException {
        LayerChain chain = merger.stop(found);
        for (Path layer : chain.files(chain.top())) {
            Replicas.requireNoFlaw(chain.replica(), Qcow2.flawOnDisk(layer));
        }
        return chain.restamp(chain.stamp().flushed());
    }
}
