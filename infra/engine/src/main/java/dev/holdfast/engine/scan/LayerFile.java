package dev.holdfast.engine.scan;

import static dev.holdfast.host.hash.ChunkHasher.CHUNK_BYTES;

import dev.holdfast.host.hash.ChunkHasher;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * One qcow2 layer, read past its replica server, which would halve the speed and share its one thread with the clients. The server may be
 * writing to the file, so a hash from here only ever raises a suspicion. Whatever is not as Holdfast makes it hashes as unknown.
 */
final class LayerFile implements Closeable {
    private static final int HEADER_BYTES = 80;
    private static final int CLUSTER_BITS = 20;
    private static final int SIZE = 24;
    private static final int L1_OFFSET = 40;
    private static final int INCOMPATIBLE_FEATURES = 72;
    static final int TABLE_CHUNKS = CHUNK_BYTES / Long.BYTES;
    private static final long OFFSET_MASK = 0x00ff_ffff_ffff_0000L;
    private static final long COPIED = 1L << 63;
    private static final long READS_AS_ZERO = 1;
    private static final long UNREADABLE = -1;

    private final FileChannel file;
    private final long sizeBytes;
    private final long l1Offset;
    private final ByteBuffer table = ByteBuffer.allocate(CHUNK_BYTES);
    private int tableIndex = -1;
    private long tableOffset;
    private long hashedBytes;

    LayerFile(Path path) throws IOException {
        file = FileChannel.open(path);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        boolean known = read(header, 0)
                && header.getInt(CLUSTER_BITS) == Integer.numberOfTrailingZeros(CHUNK_BYTES)
                && header.getLong(INCOMPATIBLE_FEATURES) == 0;
        sizeBytes = known ? header.getLong(SIZE) : Long.MAX_VALUE;
        l1Offset = known ? header.getLong(L1_OFFSET) : UNREADABLE;
    }

    long hashedBytes() {
        return hashedBytes;
    }

    /** Whether the layer has no table for that part of the volume. */
    boolean isEmptyAround(int chunk) {
        load(chunk);
        return tableOffset == 0;
    }

    /** {@code below} is the chunk's hash in the layers under this one. */
    long hash(int chunk, long below, ChunkHasher hasher, byte[] buffer) {
        if (!has(chunk)) {
            return below;
        }
        return switch (read(chunk, buffer)) {
            case DATA -> hasher.hash(buffer);
            case ZEROES -> ChunkHasher.ZEROES;
            case UNREADABLE -> ChunkHasher.UNKNOWN;
        };
    }

    /** Whether the layer hides what those under it have there. */
    boolean has(int chunk) {
        return entryOf(chunk) != 0 && sizeBytes > (long) chunk * CHUNK_BYTES;
    }

    /** Only for a chunk that it has. */
    Content read(int chunk, byte[] buffer) {
        long entry = entryOf(chunk);
        if ((entry & ~OFFSET_MASK) == READS_AS_ZERO) {
            return Content.ZEROES;
        }
        int length = (int) Math.min(CHUNK_BYTES, sizeBytes - (long) chunk * CHUNK_BYTES);
        hashedBytes += length;
        if ((entry & ~OFFSET_MASK) != 0 || !read(ByteBuffer.wrap(buffer, 0, length), entry)) {
            return Content.UNREADABLE;
        }
        Arrays.fill(buffer, length, CHUNK_BYTES, (byte) 0);
        return Content.DATA;
    }

    private long entryOf(int chunk) {
        load(chunk);
        return tableOffset <= 0 ? tableOffset : table.getLong(chunk % TABLE_CHUNKS * Long.BYTES) & ~COPIED;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void load(int chunk) {
        if (tableIndex == chunk / TABLE_CHUNKS) {
            return;
        }
        tableIndex = chunk / TABLE_CHUNKS;
        ByteBuffer pointer = ByteBuffer.allocate(Long.BYTES);
        if ((long) tableIndex * TABLE_CHUNKS * CHUNK_BYTES >= sizeBytes) {
            tableOffset = 0;
        } else if (l1Offset < 0 || !read(pointer, l1Offset + (long) tableIndex * Long.BYTES)) {
            tableOffset = UNREADABLE;
        } else {
            long offset = pointer.getLong(0) & ~COPIED;
            tableOffset =
                    offset == 0 || ((offset & ~OFFSET_MASK) == 0 && read(table.clear(), offset)) ? offset : UNREADABLE;
        }
    }

    /** A bad sector is what a scrub looks for, so it is no reason to stop. */
    private boolean read(ByteBuffer buffer, long offset) {
        try {
            while (buffer.hasRemaining()) {
                if (file.read(buffer, offset + buffer.position()) < 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
