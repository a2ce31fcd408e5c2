package dev.holdfast.engine.hash;

import static dev.holdfast.host.hash.ChunkHasher.CHUNK_BYTES;
import static dev.holdfast.host.hash.ChunkHasher.UNKNOWN;
import static dev.holdfast.host.hash.ChunkHasher.ZEROES;

import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.ByteRanges;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The hashes of a snapshot as a client reads it, so no merge, revert or catch-up makes them wrong. The file is sparse, with a page for each 64
 * MiB that has data. A page that is torn or damaged counts as absent.
 */
public record StoredHashes(Path file) {
    public static final int PAGE_CHUNKS = 1024;

    private static final int SUMMED_BYTES = Integer.BYTES + PAGE_CHUNKS * Long.BYTES;
    private static final int PAGE_BYTES = SUMMED_BYTES + Integer.BYTES;

    /** Does nothing unless {@code report} is that of the order's round. {@code snapshots} has a file for each of the order's. */
    public static void store(Order.StoreHashes order, ByteBuffer report, List<StoredHashes> snapshots)
            throws IOException {
        HashReport head = HashReport.parse(report)
                .filter(found -> isReportFor(order, found))
                .orElse(null);
        ByteBuffer entries = report.slice(HashReport.HEAD_BYTES, head == null ? 0 : head.entryBytes());
        if (head == null || !head.describes(entries)) {
            return;
        }
        ChunkRow row = new ChunkRow(head.views());
        while (entries.hasRemaining()) {
            int page = ChunkRow.nextChunk(entries) / PAGE_CHUNKS;
            long[][] hashes =
                    snapshots.stream().map(snapshot -> snapshot.read(page)).toArray(long[][]::new);
            BitSet changed = new BitSet();
            for (int index = 0; index < PAGE_CHUNKS; index++) {
                ByteRange chunk = new ByteRange(((long) page * PAGE_CHUNKS + index) * CHUNK_BYTES, CHUNK_BYTES);
                row.readFrom(entries, page * PAGE_CHUNKS + index);
                for (int view = 0; view < hashes.length; view++) {
                    long old = hashes[view][index];
                    hashes[view][index] = next(order, chunk, old, row.hash(view));
                    if (hashes[view][index] != old && hashes[view][index] != ZEROES) {
                        changed.set(view);
                    }
                }
            }
            for (int view : changed.stream().toArray()) {
                snapshots.get(view).write(page, hashes[view]);
            }
        }
    }

    /** A repeated order may have made the round's report again, and stopped sooner. What lies beyond it would pass for zeroes. */
    public static boolean isReportFor(Order.StoreHashes order, HashReport head) {
        return head.round() == order.round()
                && head.views() == order.snapshots().size() + 1
                && head.range().end() >= order.compared().end();
    }

    /** What is to be stored for a chunk, which has been {@code hashed} in the order's round. */
    public static long next(Order.StoreHashes order, ByteRange chunk, long stored, long hashed) {
        if (stored != UNKNOWN) {
            return ByteRanges.overlap(order.overruled(), chunk.offset(), chunk.length()) ? UNKNOWN : stored;
        }
        return chunk.offset() >= order.compared().offset()
                        && chunk.offset() < order.compared().end()
                        && !ByteRanges.overlap(order.unconfirmed(), chunk.offset(), chunk.length())
                ? hashed
                : UNKNOWN;
    }

    public long[] read(int page) {
        long[] hashes = new long[PAGE_CHUNKS];
        Arrays.fill(hashes, UNKNOWN);
        ByteBuffer bytes = ByteBuffer.allocate(PAGE_BYTES);
        try (FileChannel in = FileChannel.open(file)) {
            if (in.read(bytes, (long) page * PAGE_BYTES) == PAGE_BYTES
                    && bytes.getInt(0) == page
                    && bytes.getInt(SUMMED_BYTES) == HashReport.checksumOf(bytes.slice(0, SUMMED_BYTES))) {
                bytes.position(Integer.BYTES).asLongBuffer().get(hashes);
            }
        } catch (IOException e) {
            // There are none yet, or the other replicas have to vouch for this one.
        }
        return hashes;
    }

    private void write(int page, long[] hashes) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(PAGE_BYTES).putInt(page);
        bytes.asLongBuffer().put(hashes);
        bytes.putInt(SUMMED_BYTES, HashReport.checksumOf(bytes.slice(0, SUMMED_BYTES)))
                .clear();
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            while (bytes.hasRemaining()) {
                out.write(bytes, (long) page * PAGE_BYTES + bytes.position());
            }
        }
    }
}
