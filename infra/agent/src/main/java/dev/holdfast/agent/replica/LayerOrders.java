package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.ImageCopy;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out the orders that change a replica's layers. Files come first and the stamp last, so each can be cut short and repeated. */
record LayerOrders(
        Admission admission,
        Replicas replicas,
        LayerMerger merger,
        TransferExports transfers,
        CopyTracker copies,
        BackupOrders backups) {
    private static final Step DONE = new Step.Answer(new Outcome.Done());

    Step begin(Delivery delivery, Order.OnLayers order) throws IOException, OrderFailedException {
        Observed seen = replicas.observe(order.replicaId());
        if (admission.admit(delivery, seen) instanceof FenceVerdict.AlreadyDone) {
            return DONE;
        }
        LayerChain chain = conform(replicas.writable(requireNonNull(seen.stamp())), order.shape());
        if (order instanceof Order.PrepareExpansion expansion) {
            prepareExpansion(merger.stop(chain), expansion.toBytes());
        } else if (order instanceof Order.Preparing preparing) {
            return prepareTop(delivery, preparing, close(chain));
        } else if (order instanceof Order.AddLayer add) {
            return new Step.Answer(addLayer(add, add.serve() ? merger.stop(chain) : close(chain)));
        } else if (order instanceof Order.MergeLayer merge) {
            return merger.begin(merge, chain, transfers, () -> begin(delivery, order));
        } else if (order instanceof Order.ReshapeReplica) {
            return new Step.Answer(chain.describe(null));
        }
        return DONE;
    }

    /** They are writable, since a catch-up or a scrub may have to mend them. */
    void exportSnapshots(Delivery delivery, Order.ExportSnapshots order) throws IOException, OrderFailedException {
        Observed seen = replicas.observe(order.replicaId());
        admission.admit(delivery, seen);
        LayerChain chain = merger.stop(replicas.sound(requireNonNull(seen.stamp())));
        NbdExports exports =
                replicas.serverOf(chain.replica()).orElseThrow(() -> new IOException("Its server has just died."));
        for (SnapshotId snapshot : order.snapshots()) {
            exports.serve(
                    chain.node(chain.requireIndexOf(snapshot)),
                    Endpoint.snapshotExportName(chain.replica(), order.epoch(), snapshot),
                    true);
        }
    }

    /** A merge of an open replica goes on from epoch to epoch. One of a closed replica holds the files. */
    LayerChain readyToServe(ReplicaStamp stamp, Shape shape) throws IOException, OrderFailedException {
        LayerChain chain = conform(replicas.writable(stamp), shape);
        return chain.isPlain() || replicas.serverOf(chain.replica()).isPresent() ? chain : merger.stop(chain);
    }

    LayerChain conform(LayerChain found, Shape shape) throws IOException, OrderFailedException {
        if (found.stamp().conformedTo(shape).equals(found.stamp())) {
            return found;
        }
        LayerChain chain = found.stamp().isPreparedFor(shape.revertId()) ? close(found) : merger.stop(found);
        ReplicaStamp next = chain.stamp().conformedTo(shape);
        if (shape.sizeBytes().exceeds(chain.stamp().sizeBytes())) {
            grow(new LayerChain(chain.directory(), next));
        }
        replicas.sound(next);
        return merger.stop(chain.restamp(next));
    }

    /** An exported layer cannot be resized. Its engine is of an earlier epoch, or the size would not be new. */
    private void grow(LayerChain chain) throws IOException, OrderFailedException {
        Size size = chain.stamp().sizeBytes();
        NbdExports exports = replicas.serverOf(chain.replica()).orElse(null);
        if (exports == null) {
            Qcow2.grow(chain.file(chain.top()), size);
            return;
        }
        exports.withdraw(chain.replica());
        exports.open(chain);
        try {
            exports.qmp().call("block_resize", Map.of("node-name", chain.topNode(), "size", size.bytes()));
            exports.flush(chain.replica(), chain.topNode());
        } catch (QmpException | Nbd.FlushFailedException e) {
            throw Replicas.ioError(chain.replica(), "It could not grow: " + Log.describe(e));
        }
    }

    /** A detach may have gone on without this node's answer. */
    LayerChain close(LayerChain found) throws IOException, OrderFailedException {
        LayerChain chain = merger.stop(found);
        Optional<NbdExports> exports = replicas.serverOf(chain.replica());
        if (exports.isEmpty()) {
            return chain;
        }
        replicas.close(exports.get(), chain.replica());
        return replicas.sound(requireNonNull(replicas.stampOf(chain.replica())));
    }

    /** An empty layer of the new size needs all that growing does: a disk that takes writes, and room for the larger table. */
    private static void prepareExpansion(LayerChain chain, Size size) throws IOException {
        Path trial = chain.freeFile();
        try {
            Qcow2.create(trial, size);
        } finally {
            Files.deleteIfExists(trial);
        }
        chain.restamp(chain.stamp().allowedToGrowTo(size));
    }

    private Outcome addLayer(Order.AddLayer order, LayerChain found) throws IOException {
        NbdExports exports = order.serve()
                ? replicas.serverOf(found.replica()).orElseThrow(() -> new IOException("Its server has just died."))
                : null;
        LayerChain chain = found;
        if (found.indexOf(order.snapshotId()) < 0) {
            if (exports != null) {
                exports.withdrawBelow(found);
            }
            chain = found.freeze(order.snapshotId());
        }
        if (exports == null) {
            return chain.describe(null);
        }
        String name = Endpoint.exportName(chain.replica(), order.epoch()) + "-" + order.snapshotId();
        exports.open(chain);
        exports.serve(chain.topNode(), name, true);
        return chain.describe(
                exports.engineEndpointOf(chain.replica(), order.epoch()).named(name));
    }

    /** The new layer lies on the newest snapshot, so that all of them stay. For an older one it therefore needs a copy of that, and for a backup the differences. */
    private Step prepareTop(Delivery delivery, Order.Preparing order, LayerChain chain) throws IOException {
        Path draft = chain.directory().draft();
        Path top = draft.resolve("top.qcow2");
        Size size = chain.stamp().sizeBytes();
        int newest = chain.top() - 1;
        int wanted = order instanceof Order.PrepareRevert revert ? chain.indexOf(revert.snapshotId()) : newest;
        return new Step.Staged(
                stillWanted -> {
                    Qcow2.createOver(top, size, chain.layer(newest));
                    DurableFile.sync(top);
                    if (order instanceof Order.PrepareRestore restore) {
                        backups.follow(delivery, restore, top, chain.files(newest), stillWanted);
                    } else if (wanted < newest) {
                        // The snapshot may be smaller than the volume. Through this layer, the rest reads as zeroes.
                        Path source = draft.resolve("source.qcow2");
                        Qcow2.create(source, size);
                        ImageCopy copy = new ImageCopy(
                                stillWanted, done -> copies.measureShare(order.operationId(), done, size));
                        String from = imageOf(chain, wanted, source, false);
                        ReplicaCopier.require(
                                copy.into(top, List.of("-O", "qcow2", from, imageOf(chain, newest, top, true))));
                    }
                },
                () -> {
                    Observed seen = replicas.observe(chain.replica());
                    if (admission.admit(delivery, seen) instanceof FenceVerdict.Proceed) {
                        LayerChain now = merger.stop(replicas.sound(requireNonNull(seen.stamp())));
                        if (!now.stamp().layers().equals(chain.stamp().layers())) {
                            throw new IOException("Its layers changed meanwhile.");
                        }
                        Path file = now.freeFile();
                        Directories.rename(top, file);
                        now.restamp(now.stamp()
                                .preparedFor(
                                        order.operationId(), file.getFileName().toString()));
                    }
                    return DONE;
                },
                () -> {
                    copies.forget(order.operationId());
                    Directories.remove(draft);
                });
    }

    private static String imageOf(LayerChain chain, int last, Path top, boolean writable) {
        return Qcow2.image(Qcow2.options(
                Stream.concat(chain.files(last).stream(), Stream.of(top)).toList(), writable));
    }
}
