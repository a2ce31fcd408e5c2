package simulation;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.engine.hash.ChunkRow;
import dev.holdfast.engine.hash.HashReport;
import dev.holdfast.engine.hash.SnapshotDigest;
import dev.holdfast.engine.hash.StoredHashes;
import dev.holdfast.host.hash.ChunkHasher;
import java.nio.ByteBuffer;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;

/** A modelled replica's part in a scrub. Each block is a chunk. */
record ModelScrubs(World world, ModelReplica replica) {
    /** Replicas may stop at different places, so a scrub may take several rounds. */
    Outcome hash(Order.HashReplica order) {
        int first = (int) Math.min(ModelReplica.BLOCKS, order.fromBytes().bytes() / Long.BYTES);
        int end = world.chance(0.8) ? ModelReplica.BLOCKS : Math.min(ModelReplica.BLOCKS, first + 1);
        int top = order.snapshots().size();
        ByteBuffer report = ByteBuffer.allocate(4096).position(HashReport.HEAD_BYTES);
        ChunkRow row = new ChunkRow(top + 1);
        for (int block = first; block < end; block++) {
            for (int view = 0; view < top; view++) {
                SnapshotId snapshot = order.snapshots().get(view);
                row.set(view, hashOf(replica.frozen.get(snapshot)[block]), storedOf(snapshot)[block]);
            }
            row.set(top, hashOf(replica.cached[block]), ChunkHasher.UNKNOWN);
            row.writeTo(report, block);
        }
        ByteBuffer entries = report.slice(HashReport.HEAD_BYTES, report.position() - HashReport.HEAD_BYTES);
        long from = order.fromBytes().bytes();
        long reached = end == ModelReplica.BLOCKS ? replica.stamp.sizeBytes().bytes() : (long) end * Long.BYTES;
        HashReport head = new HashReport(
                order.round(),
                top + 1,
                Long.BYTES,
                new ByteRange(from, reached - from),
                0,
                entries.remaining(),
                HashReport.checksumOf(entries));
        replica.report = report.put(0, head.toBytes().array()).array();
        return new Outcome.Done();
    }

    Outcome store(Order.StoreHashes order) {
        ByteBuffer report = ByteBuffer.wrap(replica.report);
        HashReport.parse(report)
                .filter(head -> StoredHashes.isReportFor(order, head))
                .ifPresent(head -> {
                    ByteBuffer entries = report.slice(HashReport.HEAD_BYTES, head.entryBytes());
                    ChunkRow row = new ChunkRow(head.views());
                    for (int block = 0; block < ModelReplica.BLOCKS; block++) {
                        row.readFrom(entries, block);
                        for (int view = 0; view < order.snapshots().size(); view++) {
                            long[] stored = storedOf(order.snapshots().get(view));
                            stored[block] = StoredHashes.next(
                                    order,
                                    new ByteRange((long) block * Long.BYTES, Long.BYTES),
                                    stored[block],
                                    row.hash(view));
                        }
                    }
                });
        return new Outcome.Done();
    }

    Outcome.Checked check(SnapshotId snapshot, SnapshotId since) {
        if (since == null) {
            return digest(replica.frozen.get(snapshot), block -> storedOf(snapshot)[block]);
        }
        ByteBuffer entries = ByteBuffer.allocate(4096);
        ChunkRow row = new ChunkRow(3);
        for (int block : replica.writtenSince(since, snapshot)) {
            long hash = hashOf(replica.frozen.get(snapshot)[block]);
            row.set(0, hashOf(replica.frozen.get(since)[block]), storedOf(since)[block]);
            row.set(1, hash, storedOf(snapshot)[block]);
            row.set(2, hash, ChunkHasher.UNKNOWN);
            row.writeTo(entries, block);
        }
        SnapshotDigest digest = new SnapshotDigest(2, 0);
        digest.add(entries.flip());
        return digest.outcome();
    }

    static Outcome.Checked digest(long[] blocks, IntToLongFunction stored) {
        ByteBuffer entries = ByteBuffer.allocate(4096);
        ChunkRow row = new ChunkRow(2);
        for (int block = 0; block < ModelReplica.BLOCKS; block++) {
            long hash = hashOf(blocks[block]);
            row.set(0, hash, stored.applyAsLong(block));
            row.set(1, hash, ChunkHasher.UNKNOWN);
            row.writeTo(entries, block);
        }
        SnapshotDigest digest = new SnapshotDigest(1, null);
        digest.add(entries.flip());
        return digest.outcome();
    }

    private long[] storedOf(SnapshotId snapshot) {
        return replica.storedHashes.computeIfAbsent(
                snapshot,
                unused -> LongStream.generate(() -> ChunkHasher.UNKNOWN)
                        .limit(ModelReplica.BLOCKS)
                        .toArray());
    }

    static long hashOf(long value) {
        return new ChunkHasher()
                .hash(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }
}
