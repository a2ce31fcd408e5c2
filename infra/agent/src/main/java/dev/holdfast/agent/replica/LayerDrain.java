package dev.holdfast.agent.replica;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.ClusterMap;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.store.SpaceReserve;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Empties a snapshot's layer into the next one, on a disk that has no room for a second copy. It first frees the clusters that the upper
 * layer has overwritten. It then moves the others up a few at a time, and frees each few before it moves the next.
 *
 * <p>A cluster is freed only once the upper layer's file maps it and has been flushed. No read reaches it after that, so a crash at any
 * point loses nothing. Ending an export waits for all requests to its layer, and so for every read that was on its way down.
 */
final class LayerDrain {

    private static final int NO_SPACE = 28;
    private static final int IO_ERROR = 5;

    /** The fewest fit in the disk's reserve, and the most in one request. */
    private static final int FEWEST_CLUSTERS = 8;

    private static final int MOST_CLUSTERS = 512;

    /** The two layers, as the server has them open now. */
    record Pair(NbdExports exports, LayerChain chain, int lower, IntFunction<String> node) {}

    private final Order.MergeLayer order;
    private boolean moving;
    private int table;
    private int cluster;
    private long doneBytes;

    LayerDrain(Order.MergeLayer order) {
        this.order = order;
    }

    boolean isFor(Order.MergeLayer other) {
        return order.equals(other);
    }

    /** How far into the volume the clusters have been moved. */
    Size done() {
        return new Size(doneBytes);
    }

    /** Goes on until the deadline, and returns whether the lower layer is empty. */
    boolean advance(Pair pair, Deadline until) throws IOException, OrderFailedException {
        int tables = ClusterMap.tablesFor(order.shape().sizeBytes());
        while (table < tables) {
            ClusterMap lower = ClusterMap.read(pair.chain().file(pair.lower()), table);
            if (!moving) {
                free(pair, lower, lower.stored());
            }
            if (!moving || !moveSome(pair, lower)) {
                table++;
                cluster = 0;
            }
            if (!moving && table == tables) {
                moving = true;
                table = 0;
            }
            if (until.passed()) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether the table had any left. */
    private boolean moveSome(Pair pair, ClusterMap lower) throws IOException, OrderFailedException {
        Path disk = pair.chain().directory().disk();
        long freeClusters = disk.toFile().getUsableSpace() / ClusterMap.CLUSTER_BYTES;
        BitSet some = new BitSet();
        lower.stored().stream()
                .filter(index -> index >= cluster)
                .limit(Math.max(FEWEST_CLUSTERS, Math.min(MOST_CLUSTERS, freeClusters / MergeRoom.SHARE_OF_FREE)))
                .forEach(some::set);
        if (some.isEmpty()) {
            return false;
        }
        if (freeClusters < 2 * FEWEST_CLUSTERS) {
            SpaceReserve.of(disk).releaseMergeRoom();
        }
        int errno = send(pair, pair.lower() + 1, Nbd.RangeCommand.CACHE, lower.rangesOf(some));
        boolean freed = free(pair, lower, some);
        if (errno == 0) {
            cluster = some.length();
            doneBytes =
                    Math.min(lower.offsetOf(cluster), order.shape().sizeBytes().bytes());
        } else if (!freed) {
            throw new OrderFailedException(
                    "There is no room for the merge: something else takes each block that it frees.");
        }
        return true;
    }

    /** Frees those of the clusters that the upper layer maps, and returns whether there were any. */
    private boolean free(Pair pair, ClusterMap lower, BitSet clusters) throws IOException, OrderFailedException {
        BitSet hidden =
                ClusterMap.read(pair.chain().file(pair.lower() + 1), table).mapped();
        hidden.and(clusters);
        if (hidden.isEmpty()) {
            return false;
        }
        // The flush comes after the reading, because a client may have written some of them a moment ago.
        pair.exports().flush(pair.chain().replica(), pair.node().apply(pair.lower() + 1));
        return send(pair, pair.lower(), Nbd.RangeCommand.TRIM, lower.rangesOf(hidden)) == 0;
    }

    /** Returns 0, or the error of a full disk. */
    private static int send(Pair pair, int layer, Nbd.RangeCommand command, List<Nbd.Range> ranges)
            throws IOException, OrderFailedException {
        ReplicaId replica = pair.chain().replica();
        int errno = pair.exports().send(replica, pair.node().apply(layer), command, ranges);
        if (errno == 0 || errno == NO_SPACE) {
            return errno;
        }
        String detail = "The merge failed with error " + errno + ".";
        throw errno == IO_ERROR ? Replicas.ioError(replica, detail) : new OrderFailedException(detail);
    }
}
