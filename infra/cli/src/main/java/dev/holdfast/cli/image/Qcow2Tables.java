package dev.holdfast.cli.image;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;

/**
 * Walks a qcow2 image's L1 and L2 tables for what {@code qemu-img map} gives no place: the L2 tables themselves, and
 * compressed clusters. It holds one table at a time, which is at most 2 MiB.
 */
final class Qcow2Tables {
    private static final int CLUSTER_BITS = 20;
    private static final int COMPRESSION_TYPE = 104;
    private static final int ZSTD = 1;
    private static final long NOT_DEFLATE = 1 << 3;
    private static final long EXTENDED_L2 = 1 << 4;
    private static final long TABLE_OFFSET = 0x00ff_ffff_ffff_fe00L;
    private static final int COMPRESSED_BIT = 62;
    private static final int SECTOR_BYTES = 512;

    private Qcow2Tables() {}

    /** QEMU must have opened the image, which puts the header's numbers within bounds. */
    static boolean reachBeyondEnd(FileChannel file, byte[] head) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(head);
        int clusterBits = header.getInt(CLUSTER_BITS);
        long features = Qcow2Header.incompatibleFeatures(header);
        boolean extended = (features & EXTENDED_L2) != 0;
        boolean zstd = (features & NOT_DEFLATE) != 0 && head[COMPRESSION_TYPE] == ZSTD;
        int entryBytes = extended ? 2 * Long.BYTES : Long.BYTES;
        long fileBytes = file.size();
        DataInputStream l1 = new DataInputStream(
                new BufferedInputStream(Channels.newInputStream(file.position(header.getLong(Qcow2Header.L1_OFFSET)))));
        ByteBuffer l2 = ByteBuffer.allocate(1 << clusterBits);
        for (int left = header.getInt(Qcow2Header.L1_ENTRIES); left > 0; left--) {
            long offset = l1.readLong() & TABLE_OFFSET;
            if (offset == 0) {
                continue;
            } else if (!fill(l2, file, offset)) {
                return true;
            }
            for (int at = 0; at < l2.capacity(); at += entryBytes) {
                if (isCutShort(l2.getLong(at), clusterBits, zstd, file, fileBytes)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A compressed cluster's length is recorded in sectors, and a whole file may end anywhere in the last of them. */
    private static boolean isCutShort(long entry, int clusterBits, boolean zstd, FileChannel file, long fileBytes)
            throws IOException {
        if ((entry & (1L << COMPRESSED_BIT)) == 0) {
            return false;
        }
        int countBits = clusterBits - 8;
        int offsetBits = COMPRESSED_BIT - countBits;
        long start = entry & ((1L << offsetBits) - 1);
        long furtherSectors = (entry >>> offsetBits) & ((1L << countBits) - 1);
        long lastSector = (start / SECTOR_BYTES + furtherSectors) * SECTOR_BYTES;
        if (fileBytes >= lastSector + SECTOR_BYTES) {
            return false;
        } else if (fileBytes <= Math.max(start, lastSector)) {
            return true;
        }
        ByteBuffer rest = ByteBuffer.allocate((int) (fileBytes - start));
        return !(fill(rest, file, start)
                && (zstd
                        ? CompressedCluster.isWholeZstd(rest.array())
                        : CompressedCluster.isWholeDeflate(rest.array(), 1 << clusterBits)));
    }

    /** Returns whether the file has all of the table. */
    private static boolean fill(ByteBuffer table, FileChannel file, long offset) throws IOException {
        table.clear();
        while (table.hasRemaining()) {
            if (file.read(table, offset + table.position()) < 0) {
                return false;
            }
        }
        return true;
    }
}
