package dev.holdfast.agent.qemu;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * A quick look at a qcow2 file's reference counts, which reads a few clusters whatever its size. QEMU reads zeroes past the
 * end of a file, so one that was cut short gives no error. But a cluster is counted before anything refers to it.
 */
final class Refcounts {
    static final int HEADER_BYTES = 104;
    static final int CLUSTER_BITS = 20;
    static final int L1_ENTRIES = 36;
    static final int L1_OFFSET = 40;
    private static final int TABLE_OFFSET = 48;
    private static final int TABLE_CLUSTERS = 56;
    private static final int REFCOUNT_ORDER = 96;

    /** Holdfast makes its layers with QEMU's defaults. Any other file gets the full check. */
    static final int CLUSTER_BYTES = 64 << 10;

    private static final int MOST_TABLE_CLUSTERS = 128;

    private Refcounts() {}

    /** Whether the header is counted, and no cluster past the end is. A crash can leave such a cluster, so false proves nothing. */
    static boolean fit(Path layer) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(layer.toFile(), "r")) {
            ByteBuffer header = read(file, 0, HEADER_BYTES);
            int tableClusters = header.getInt(TABLE_CLUSTERS);
            if (header.getInt(CLUSTER_BITS) != Integer.numberOfTrailingZeros(CLUSTER_BYTES)
                    || header.getInt(REFCOUNT_ORDER) != Integer.numberOfTrailingZeros(Short.SIZE)
                    || tableClusters < 1
                    || tableClusters > MOST_TABLE_CLUSTERS) {
                return false;
            }
            long table = header.getLong(TABLE_OFFSET);
            if (read(file, read(file, table, Long.BYTES).getLong(0), Short.BYTES)
                            .getShort(0)
                    != 1) {
                return false;
            }
            long end = (lastCounted(file, table, tableClusters) + 1) * CLUSTER_BYTES;
            // The L1 table of a new image ends the file, within a cluster.
            long endOfL1 = header.getLong(L1_OFFSET) + (long) header.getInt(L1_ENTRIES) * Long.BYTES;
            return file.length() >= (endOfL1 > end - CLUSTER_BYTES ? endOfL1 : end);
        } catch (EOFException e) {
            return false;
        }
    }

    private static long lastCounted(RandomAccessFile file, long table, int tableClusters) throws IOException {
        int perBlock = CLUSTER_BYTES / Short.BYTES;
        ByteBuffer blocks = read(file, table, tableClusters * CLUSTER_BYTES);
        for (int block = blocks.limit() / Long.BYTES - 1; block >= 0; block--) {
            long offset = blocks.getLong(block * Long.BYTES);
            ByteBuffer counts = offset == 0 ? ByteBuffer.allocate(0) : read(file, offset, CLUSTER_BYTES);
            for (int index = counts.limit() / Short.BYTES - 1; index >= 0; index--) {
                if (counts.getShort(index * Short.BYTES) != 0) {
                    return (long) block * perBlock + index;
                }
            }
        }
        return 0;
    }

    static ByteBuffer read(RandomAccessFile file, long offset, int length) throws IOException {
        if (offset < 0 || offset > file.length()) {
            throw new EOFException();
        }
        byte[] bytes = new byte[length];
        file.seek(offset);
        file.readFully(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
