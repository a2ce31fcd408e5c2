package dev.holdfast.agent.qemu;

import static dev.holdfast.agent.qemu.Refcounts.CLUSTER_BITS;
import static dev.holdfast.agent.qemu.Refcounts.CLUSTER_BYTES;
import static dev.holdfast.agent.qemu.Refcounts.HEADER_BYTES;
import static dev.holdfast.agent.qemu.Refcounts.L1_ENTRIES;
import static dev.holdfast.agent.qemu.Refcounts.L1_OFFSET;
import static dev.holdfast.agent.qemu.Refcounts.read;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;

/**
 * The tables that say where a qcow2 file has its data. QEMU writes a cluster before it points to it, and never shortens a
 * file. So unlike {@code qemu-img check}, this may be asked while a server writes to the file.
 */
final class L2Tables {
    static final long OFFSET_MASK = 0x00ff_ffff_ffff_fe00L;
    private static final long COMPRESSED_OR_ZERO = 1L << 62 | 1;
    /** Those of a volume of 64 TiB. */
    private static final int MOST_TABLES = 1 << 17;

    private L2Tables() {}

    /** False for a file with clusters of another size than Holdfast's. */
    static boolean pointPastEnd(Path layer) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(layer.toFile(), "r")) {
            ByteBuffer header = read(file, 0, HEADER_BYTES);
            int count = header.getInt(L1_ENTRIES);
            if (header.getInt(CLUSTER_BITS) != Integer.numberOfTrailingZeros(CLUSTER_BYTES)
                    || count < 0
                    || count > MOST_TABLES) {
                return false;
            }
            LongBuffer tables =
                    read(file, header.getLong(L1_OFFSET), count * Long.BYTES).asLongBuffer();
            long last = 0;
            while (tables.hasRemaining()) {
                long table = tables.get() & OFFSET_MASK;
                if (table != 0) {
                    last = Math.max(
                            last, lastCluster(read(file, table, CLUSTER_BYTES).asLongBuffer()));
                }
            }
            return last >= file.length();
        } catch (EOFException e) {
            return true;
        }
    }

    private static long lastCluster(LongBuffer table) {
        long last = 0;
        while (table.hasRemaining()) {
            long entry = table.get();
            if ((entry & COMPRESSED_OR_ZERO) == 0) {
                last = Math.max(last, entry & OFFSET_MASK);
            }
        }
        return last;
    }
}
