package dev.holdfast.backup;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.util.Arrays;

/** One pass through a source, over the chunks that need reading. */
final class Scan {
    static final int BLOCKS_IN_CHUNK = BackupSource.CHUNK_BYTES / Page.BLOCK_BYTES;
    static final int CHUNKS_IN_SEGMENT = Page.BLOCKS / BLOCKS_IN_CHUNK;

    private static final int CHUNKS_IN_REPORT = 16;

    private final BackupSource source;
    private final boolean hasBase;
    private final Size size;
    private final Claim claim;
    private final Progress progress;
    private final int chunks;
    /** The last chunk, if the base goes on beyond it. Its stored blocks may hold more than this backup's bytes. */
    private final int cut;

    private final byte[] bytes = new byte[BackupSource.CHUNK_BYTES];
    private int next;
    private int visited;

    Scan(BackupSource source, boolean hasBase, Size size, Size parentSize, Claim claim, Progress progress)
            throws IOException {
        this.source = source;
        this.hasBase = hasBase;
        this.size = size;
        this.claim = claim;
        this.progress = progress;
        chunks = Math.toIntExact((size.bytes() + BackupSource.CHUNK_BYTES - 1) / BackupSource.CHUNK_BYTES);
        cut = hasBase && parentSize.exceeds(size) ? chunks - 1 : Integer.MAX_VALUE;
        seek(0);
    }

    boolean hasBase() {
        return hasBase;
    }

    /** Whether the segment may differ from the base, or without one from zeroes. */
    boolean touches(int segment) {
        return hasNextIn(segment) || cut / CHUNKS_IN_SEGMENT == segment;
    }

    boolean hasNextIn(int segment) {
        return next < chunks && next / CHUNKS_IN_SEGMENT == segment;
    }

    int chunk() {
        return next;
    }

    /** How many of the segment's blocks are within the volume. */
    int blocksOf(int segment) {
        return (int) Math.min(
                Page.BLOCKS, (size.bytes() - Page.position(segment, 0) + Page.BLOCK_BYTES - 1) / Page.BLOCK_BYTES);
    }

    /** Reads {@link #chunk} into {@link #bytes} unless it is a hole, and moves on. */
    boolean read() throws IOException {
        long position = (long) next * BackupSource.CHUNK_BYTES;
        if (visited++ % CHUNKS_IN_REPORT == 0) {
            claim.keep();
            progress.at(new Size(position), size);
        }
        boolean data = source.read(next, bytes);
        clip(next);
        seek(next + 1);
        return data;
    }

    void reread(int chunk) throws IOException {
        source.reread(chunk, bytes);
        clip(chunk);
    }

    byte[] bytes() {
        return bytes;
    }

    private void clip(int chunk) {
        long within = size.bytes() - (long) chunk * BackupSource.CHUNK_BYTES;
        Arrays.fill(bytes, (int) Math.min(bytes.length, within), bytes.length, (byte) 0);
    }

    private void seek(int from) throws IOException {
        next = from < chunks ? source.nextData(from) : chunks;
        while (next < chunks && hasBase && !source.mayDiffer(next)) {
            next = next + 1 < chunks ? source.nextData(next + 1) : chunks;
        }
        if (from <= cut && cut < next && size.bytes() % Page.BLOCK_BYTES != 0) {
            next = cut;
        }
    }
}
