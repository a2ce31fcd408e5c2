package dev.holdfast.host.hash;

import java.nio.ByteBuffer;

/** Sums up the hashes of an image's chunks, in their order. A hole counts as the zeroes that it reads as, so neither needs to be added. */
public final class ChunkDigest {
    private final ChunkHasher hasher = new ChunkHasher();
    private final ByteBuffer link = ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES);
    private long digest;

    public void add(int chunk, long hash) {
        if (hash != ChunkHasher.ZEROES) {
            digest = hasher.hash(
                    link.clear().putLong(digest).putInt(chunk).putLong(hash).array());
        }
    }

    /** For the differences from an older image, among which a chunk that has become zeroes counts. */
    public void addChanged(int chunk, long hash) {
        add(chunk, hash == ChunkHasher.ZEROES ? ChunkHasher.UNKNOWN : hash);
    }

    public boolean matches(String expected) {
        return value().equals(expected);
    }

    public String value() {
        return Long.toHexString(digest);
    }
}
