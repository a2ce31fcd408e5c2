package dev.holdfast.backup;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A sparse volume in memory, as a source and as an image. */
final class Disk implements Image {
    static final int BLOCK = Page.BLOCK_BYTES;

    final long size;
    long written;
    boolean flushed;
    private final NavigableMap<Long, byte[]> blocks = new TreeMap<>();

    Disk(long size) {
        this.size = size;
    }

    Disk copy() {
        return resized(size);
    }

    Disk resized(long bytes) {
        Disk copy = new Disk(bytes);
        blocks.headMap((bytes + BLOCK - 1) / BLOCK)
                .forEach((number, block) -> copy.write(number * BLOCK, ByteBuffer.wrap(block, 0, (int)
                        Math.min(BLOCK, bytes - number * BLOCK))));
        copy.written = 0;
        return copy;
    }

    /** With bytes that do not compress. */
    Disk fill(long offset, int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        write(offset, ByteBuffer.wrap(bytes));
        return this;
    }

    boolean sameAs(Disk other) {
        return blocks.keySet().equals(other.blocks.keySet())
                && differingChunks(other).isEmpty();
    }

    @Override
    public void read(long offset, ByteBuffer into) {
        for (long at = offset; into.hasRemaining(); at += BLOCK) {
            into.put(blocks.getOrDefault(at / BLOCK, new byte[BLOCK]), 0, Math.min(BLOCK, into.remaining()));
        }
    }

    @Override
    public void write(long offset, ByteBuffer bytes) {
        if (offset % BLOCK != 0 || offset + bytes.remaining() > size) {
            throw new AssertionError("A write at " + offset + " is out of place.");
        }
        written += bytes.remaining();
        flushed = false;
        for (long number = offset / BLOCK; bytes.hasRemaining(); number++) {
            byte[] block = new byte[BLOCK];
            bytes.get(block, 0, Math.min(BLOCK, bytes.remaining()));
            if (Page.isZero(block, 0, BLOCK)) {
                blocks.remove(number);
            } else {
                blocks.put(number, block);
            }
        }
    }

    @Override
    public void zero(long offset, long length) {
        blocks.subMap(offset / BLOCK, (offset + length + BLOCK - 1) / BLOCK).clear();
    }

    @Override
    public void flush() {
        flushed = true;
    }

    @Override
    public void close() {}

    Source source() {
        return since(new Disk(0));
    }

    Source since(Disk base) {
        return new Source(differingChunks(base));
    }

    private NavigableSet<Integer> differingChunks(Disk other) {
        return Stream.concat(blocks.keySet().stream(), other.blocks.keySet().stream())
                .filter(number -> number * BLOCK < size && !Arrays.equals(blocks.get(number), other.blocks.get(number)))
                .map(number -> (int) (number / Scan.BLOCKS_IN_CHUNK))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** It fails if it is not used as {@link BackupSource} says. */
    class Source implements BackupSource {
        private final NavigableSet<Integer> chunks;
        int reads;
        private int last = -1;

        Source(NavigableSet<Integer> chunks) {
            this.chunks = chunks;
        }

        Source(Source other) {
            this(other.chunks);
        }

        @Override
        public boolean mayDiffer(int chunk) {
            return chunks.contains(chunk);
        }

        @Override
        public boolean read(int chunk, byte[] into) throws IOException {
            assertThat(chunk).isGreaterThan(last);
            last = chunk;
            reads++;
            long first = (long) chunk * Scan.BLOCKS_IN_CHUNK;
            if (blocks.subMap(first, first + Scan.BLOCKS_IN_CHUNK).isEmpty()) {
                return false;
            }
            Disk.this.read(first * BLOCK, ByteBuffer.wrap(into));
            return true;
        }

        @Override
        public void reread(int chunk, byte[] into) {
            Disk.this.read((long) chunk * CHUNK_BYTES, ByteBuffer.wrap(into));
        }

        @Override
        public int nextData(int chunk) {
            return requireNonNullElse(chunks.ceiling(chunk), Integer.MAX_VALUE);
        }

        @Override
        public void confirm() throws IOException {}
    }
}
