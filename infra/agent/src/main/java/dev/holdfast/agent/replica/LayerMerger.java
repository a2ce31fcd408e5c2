package dev.holdfast.agent.replica;

import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.BlockJob;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/**
 * Merges a snapshot's layer with the next, by a job of the replica server, which outlives the agent.
 *
 * <p>The upper layer is written down into the lower, which costs only the upper's size. The exception is the layer that a
 * client writes to: that pulls the lower's data up, because moving the client down could not be stamped atomically. Either
 * way the chain as it is stamped reads the same throughout, so a crash at any point loses nothing.
 */
record LayerMerger(Replicas replicas, CopyTracker copies) {
    private static final Duration GLANCE = Duration.ofMillis(50);
    private static final String PULL = "stream";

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
            if (error != null) {
                throw error.contains("Input/output error")
                        ? Replicas.ioError(chain.replica(), "The merge failed: " + error)
                        : new OrderFailedException("The merge failed: " + error);
            } else if (chain.indexOf(order.snapshotId()) < 0) {
                return new Step.Answer(chain.describe(null));
            }
            transfers.stopAll(chain.replica());
            start(exports, chain, chain.indexOf(order.snapshotId()), id);
        }
        return new Step.Staged(
                wanted -> await(exports, order, wanted), again, () -> copies.forget(order.operationId()));
    }

    /** Returns the chain with no merge under way: stamped if it had got to its end, and otherwise as it was. No stray layer is left. */
    LayerChain stop(LayerChain chain) throws IOException, OrderFailedException {
        LayerChain result = chain;
        for (NbdExports exports : replicas.server().all()) {
            Optional<BlockJob> job = exports.haltJob(chain.replica());
            if (job.isPresent() && job.get().error() == null) {
                result = finish(exports, result, job.get());
            }
            drop(exports, chain.replica(), job.isPresent() || exports.qmp().hasNode(result.idleNode(0)));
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
        for (NbdExports exports : replicas.server().all()) {
            drop(exports, replica, exports.jobOf(replica).isPresent());
        }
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

    private static void start(NbdExports exports, LayerChain chain, int lower, String id)
            throws IOException, OrderFailedException {
        boolean open = exports.isOpen(chain.replica());
        IntFunction<String> node = open ? chain::node : chain::idleNode;
        Map<String, Object> job =
                new HashMap<>(Map.of("job-id", id, "device", node.apply(chain.top()), "auto-dismiss", false));
        boolean pull = open && lower + 1 == chain.top();
        requireRoom(chain, lower, pull);
        int base = pull ? lower - 1 : lower;
        if (base >= 0) {
            job.put("base-node", node.apply(base));
        }
        if (lower + 1 < chain.top()) {
            job.put("top-node", node.apply(lower + 1));
        }
        if (base >= 0 && (pull || lower + 1 < chain.top())) {
            job.put("backing-file", chain.layer(base));
        }
        try {
            chain.addNodes(exports.qmp(), node);
            if (open) {
                exports.withdrawBelow(chain);
                exports.flush(chain.replica(), node.apply(chain.top() - 1));
                Replicas.requireWhole(chain, chain.top() - 1);
            }
            exports.qmp().call(pull ? "block-stream" : "block-commit", job);
        } catch (QmpException | Nbd.FlushFailedException e) {
            drop(exports, chain.replica(), true);
            throw new OrderFailedException("The merge did not start: " + Log.describe(e));
        }
    }

    /** What a merge has copied stays where it is, so one that ran out of room would leave the disk full. */
    private static void requireRoom(LayerChain chain, int lower, boolean pull)
            throws IOException, OrderFailedException {
        List<Path> pair = List.of(chain.file(lower), chain.file(lower + 1));
        List<Size> used = Qcow2.usage(pair);
        long freeBytes = Files.getFileStore(pair.get(0)).getUsableSpace();
        if (used.get(pull ? 0 : 1).bytes() > freeBytes) {
            long neededBytes =
                    Qcow2.mergedSize(pair).bytes() - used.get(pull ? 1 : 0).bytes();
            if (neededBytes > freeBytes) {
                throw new OrderFailedException("There is no room for the merge: it needs " + new Size(neededBytes)
                        + ", and the disk has " + new Size(freeBytes) + " free.");
            }
        }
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

        return chain.restamp(chain.stamp().merged(snapshot, chain.layer(emptied)));
    }
}
