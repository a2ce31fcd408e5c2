package dev.holdfast.agent.replica;

import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.BlockJob;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.store.SpaceReserve;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/**
 * Merges a snapshot's layer with the next, by a job of the replica server, which outlives the agent.
 *
 * <p>The upper layer is written down into the lower, which costs only the upper's size. The exception is the layer that a
 * client writes to: that pulls the lower's data up, because moving the client down could not be stamped atomically. Either
 * way the chain as it is stamped reads the same throughout, so a crash at any point loses nothing.
 *
 * <p>Where the disk cannot spare the room for that copy, a {@link LayerDrain} first empties the lower layer, and the job pulls up what is left.
 */
record LayerMerger(Replicas replicas, CopyTracker copies, MergeRoom room, Map<ReplicaId, LayerDrain> drains) {
    private static final Duration GLANCE = Duration.ofMillis(50);
    private static final String PULL = "stream";

    /** A drain works in the volume's queue, so that no other order meets it halfway. They wait for about this long. */
    private static final Duration TURN = Duration.ofMillis(500);

    LayerMerger(Replicas replicas, CopyTracker copies) {
        this(replicas, copies, new MergeRoom(replicas.disks()), new ConcurrentHashMap<>());
    }

    /** {@code again} is run in the queue once the job has concluded. */
    Step begin(Order.MergeLayer order, LayerChain found, TransferExports transfers, Step.Rest again)
            throws IOException, OrderFailedException {
        String id = found.replica() + "-" + order.snapshotId();
        NbdExports exports = serverOf(found);
        Optional<BlockJob> job =
                exports.jobOf(found.replica()).filter(each -> each.id().equals(id));
        if (job.isEmpty() || job.get().concluded()) {
            LayerChain chain = stop(found);
            String error = job.map(BlockJob::error).orElse(null);
            boolean full = error != null && error.contains("No space left") && !isDraining(order);
            if (full) {
                drains.put(chain.replica(), new LayerDrain(order));
            } else if (error != null) {
                drains.remove(chain.replica());
                throw error.contains("Input/output error")
                        ? Replicas.ioError(chain.replica(), "The merge failed: " + error)
                        : new OrderFailedException("The merge failed: " + error);
            } else if (chain.indexOf(order.snapshotId()) < 0) {
                drains.remove(chain.replica());
                return new Step.Answer(chain.describe(null));
            }
            transfers.stopAll(chain.replica());
            if (!start(exports, chain, order, id)) {
                return nextTurn(order, again);
            }
        }
        return new Step.Staged(
                wanted -> await(exports, order, wanted), again, () -> copies.forget(order.operationId()));
    }

    /** Returns the chain with no merge under way: stamped if it had got to its end, and otherwise as it was. No stray layer is left. */
    LayerChain stop(LayerChain chain) throws IOException, OrderFailedException {
        LayerChain result = chain;
        room.release(chain.replica());
        for (NbdExports exports : replicas.server().all()) {
            Optional<BlockJob> job = exports.haltJob(chain.replica());
            if (job.isPresent() && job.get().error() == null) {
                result = finish(exports, result, job.get());
            }
            drop(exports, chain.replica(), job.isPresent() || hasNodes(exports, chain.replica()));
        }
        for (Path stray : result.strays()) {
            String node = result.nodeOf(stray.getFileName().toString());
            // A deleted file that is still open would count as a lost layer.
            for (NbdExports exports : replicas.server().all()) {
                if (exports.qmp().hasNode(node)) {
                    exports.delete(List.of(node));
                }
            }
            Files.delete(stray);
        }
        return result;
    }

    /** For a replica that is being deleted, whose stamp may be gone. */
    void drop(ReplicaId replica) throws IOException {
        room.release(replica);
        drains.remove(replica);
        for (NbdExports exports : replicas.server().all()) {
            drop(exports, replica, exports.jobOf(replica).isPresent() || hasNodes(exports, replica));
        }
    }

    private static boolean hasNodes(NbdExports exports, ReplicaId replica) throws IOException {
        return !exports.nodes(LayerChain.idlePrefix(replica)).isEmpty();
    }

    private static void drop(NbdExports exports, ReplicaId replica, boolean begun) throws IOException {
        if (begun) {
            exports.withdraw(("flush-" + replica)::equals);
            exports.dropJob(replica);
            exports.delete(exports.nodes(LayerChain.idlePrefix(replica)));
        }
    }

    private NbdExports serverOf(LayerChain chain) throws IOException {
        Optional<NbdExports> open = replicas.serverOf(chain.replica());
        return open.isPresent() ? open.get() : replicas.runningServer();
    }

    /** Each turn's end comes before the tidying of the last, so the progress is forgotten only if no turn follows. */
    private Step nextTurn(Order.MergeLayer order, Step.Rest again) {
        AtomicBoolean goesOn = new AtomicBoolean();
        return new Step.Staged(
                wanted -> {},
                () -> {
                    Step next = again.run();
                    goesOn.set(next instanceof Step.Staged);
                    return next;
                },
                () -> {
                    if (!goesOn.get()) {
                        copies.forget(order.operationId());
                    }
                });
    }

    private boolean isDraining(Order.MergeLayer order) {
        LayerDrain drain = drains.get(order.replicaId());
        return drain != null && drain.isFor(order);
    }

    /** Returns whether the job has started. If not, the drain needs another turn. */
    private boolean start(NbdExports exports, LayerChain chain, Order.MergeLayer order, String id)
            throws IOException, OrderFailedException {
        int lower = chain.indexOf(order.snapshotId());
        boolean open = exports.isOpen(chain.replica());
        IntFunction<String> node = open ? chain::node : chain::idleNode;
        boolean written = open && lower + 1 == chain.top();
        boolean resumed = isDraining(order);
        if (!resumed) {
            drains.remove(chain.replica());
            if (!room.claim(chain, lower, written ? lower + 1 : lower)) {
                drains.put(chain.replica(), new LayerDrain(order));
            }
        }
        LayerDrain drain = drains.get(chain.replica());
        boolean started = false;
        try {
            chain.addNodes(exports.qmp(), node);
            if (open && !resumed) {
                exports.withdrawBelow(chain);
                exports.flush(chain.replica(), node.apply(chain.top() - 1));
                Replicas.requireWhole(chain, chain.top() - 1);
            }
            if (drain != null && !drain.advance(new LayerDrain.Pair(exports, chain, lower, node), Deadline.in(TURN))) {
                copies.measure(order.operationId(), drain.done(), order.shape().sizeBytes());
                return false;
            }
            boolean pull = written || drain != null;
            if (pull) {
                growToUpper(exports, chain, lower, node.apply(lower), drain != null);
            }
            exports.qmp().call(pull ? "block-stream" : "block-commit", jobFor(chain, lower, pull, node, id));
            started = true;
            return true;
        } catch (QmpException | Nbd.FlushFailedException e) {
            throw new OrderFailedException("The merge did not start: " + Log.describe(e));
        } finally {
            drop(exports, chain.replica(), !started);
        }
    }

    /**
     * While QEMU pulls a layer up, a read past that layer's end succeeds without filling its buffer ({@code cor_co_preadv_part}), and so returns
     * the bytes of an earlier request. QEMU resizes no node that backs another, but it does resize one that lies over it.
     */
    private static void growToUpper(NbdExports exports, LayerChain chain, int lower, String node, boolean diskIsFull)
            throws IOException {
        Size size = Qcow2.sizeOf(chain.file(lower + 1));
        if (!size.exceeds(Qcow2.sizeOf(chain.file(lower)))) {
            return;
        }
        if (diskIsFull) {
            SpaceReserve.of(chain.directory().disk()).releaseMergeRoom();
        }
        exports.delete(exports.nodes(chain.growthNode()));
        exports.qmp().call("blockdev-add", Map.of("driver", "raw", "node-name", chain.growthNode(), "file", node));
        exports.qmp().call("block_resize", Map.of("node-name", chain.growthNode(), "size", size.bytes()));
        exports.delete(List.of(chain.growthNode()));
        exports.flush(chain.replica(), node);
    }

    private static Map<String, Object> jobFor(
            LayerChain chain, int lower, boolean pull, IntFunction<String> node, String id) {
        Map<String, Object> job = new HashMap<>(
                Map.of("job-id", id, "device", node.apply(pull ? lower + 1 : chain.top()), "auto-dismiss", false));
        int base = pull ? lower - 1 : lower;
        boolean within = !pull && lower + 1 < chain.top();
        if (base >= 0) {
            job.put("base-node", node.apply(base));
        }
        if (within) {
            job.put("top-node", node.apply(lower + 1));
        }
        if (base >= 0 && (pull || within)) {
            job.put("backing-file", chain.layer(base));
        }
        return job;
    }

    /** The job goes on when the order is no longer wanted, since a new epoch orders it again. */
    private void await(NbdExports exports, Order.MergeLayer order, BooleanSupplier wanted) throws IOException {
        for (BlockJob job = exports.jobOf(order.replicaId()).orElse(null);
                job != null && !job.concluded() && wanted.getAsBoolean();
                job = exports.jobOf(order.replicaId()).orElse(null)) {
            if (job.ready()) {
                exports.qmp().attempt("job-complete", Map.of("id", job.id()));
            }
            copies.measure(order.operationId(), job, order.shape().sizeBytes());
            Threads.pause(GLANCE);
        }
    }

    /** QEMU has named the new backing file in this layer's header, and has not synced that. The old one is about to be deleted. */
    private static void syncHeader(LayerChain chain, int layer) throws OrderFailedException {
        try {
            DurableFile.sync(chain.file(layer));
        } catch (IOException e) {
            throw Replicas.ioError(chain.replica(), Log.describe(e));
        }
    }

    private static LayerChain finish(NbdExports exports, LayerChain chain, BlockJob job)
            throws IOException, OrderFailedException {
        SnapshotId snapshot =
                new SnapshotId(job.id().substring(chain.replica().value().length() + 1));
        int lower = chain.indexOf(snapshot);
        if (lower < 0) {

            return chain;
        }
        boolean open = exports.isOpen(chain.replica());
        int kept = job.type().equals(PULL) ? lower + 1 : lower;
        int emptied = job.type().equals(PULL) ? lower : lower + 1;
        try {
            exports.flush(chain.replica(), open ? chain.node(kept) : chain.idleNode(kept));
        } catch (Nbd.FlushFailedException e) {
            throw Replicas.ioError(chain.replica(), Log.describe(e));
        }

        if (emptied > kept && emptied < chain.top()) {
            syncHeader(chain, emptied + 1);
        }
        return chain.restamp(chain.stamp().merged(snapshot, chain.layer(emptied)));
    }
}
