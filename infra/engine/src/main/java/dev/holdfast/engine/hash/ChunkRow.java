package dev.holdfast.engine.hash;

import dev.holdfast.host.hash.ChunkHasher;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What one replica says of one chunk, in each view of the volume: its snapshots, oldest first, and then the volume itself. Most views show what
 * the one before does, so only the changes are written out.
 */
public final class ChunkRow {
    public static final int ENTRY_BYTES = Integer.BYTES + 1 + 2 * Long.BYTES;

    private final long[] hashes;
    private final long[] stored;

    public ChunkRow(int views) {
        hashes = new long[views];
        stored = new long[views];
        setFrom(0, ChunkHasher.ZEROES, ChunkHasher.UNKNOWN);
    }

    public long hash(int view) {
        return hashes[view];
    }

    /** Only a snapshot has one. That zeroes were stored is left unsaid where there still are zeroes. */
    public long stored(int view) {
        return view == hashes.length - 1 ? ChunkHasher.UNKNOWN : stored[view];
    }

    public void set(int view, long hash, long storedHash) {
        hashes[view] = hash;
        stored[view] = hash == ChunkHasher.ZEROES && storedHash == hash ? ChunkHasher.UNKNOWN : storedHash;
    }

    /** Writes nothing for a chunk that has always been zeroes. */
    public void writeTo(ByteBuffer entries, int chunk) {
        long hash = ChunkHasher.ZEROES;
        long kept = ChunkHasher.UNKNOWN;
        for (int view = 0; view < hashes.length; view++) {
            if (hashes[view] != hash || (stored[view] != kept && view < hashes.length - 1)) {
                hash = hashes[view];
                kept = stored[view];
                entries.putInt(chunk).put((byte) view).putLong(hash).putLong(kept);
            }
        }
    }

    /** Takes that chunk's entries, which have to be the next if there are any. */
    public void readFrom(ByteBuffer entries, int chunk) {
        setFrom(0, ChunkHasher.ZEROES, ChunkHasher.UNKNOWN);
        while (nextChunk(entries) == chunk) {
            entries.getInt();
            setFrom(entries.get(), entries.getLong(), entries.getLong());
        }
    }

    /** It is past every volume's end once no entry is left. */
    public static int nextChunk(ByteBuffer entries) {
        return entries.hasRemaining() ? entries.getInt(entries.position()) : Integer.MAX_VALUE;
    }

    private void setFrom(int view, long hash, long storedHash) {
        Arrays.fill(hashes, view, hashes.length, hash);
        Arrays.fill(stored, view, stored.length, storedHash);
    }
}
