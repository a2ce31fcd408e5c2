package dev.holdfast.engine.hash;

import dev.holdfast.commands.order.Outcome;
import java.nio.ByteBuffer;

/** Sums up the hashes of one snapshot's chunks, so that replicas can be compared by a few bytes. A hole counts as the zeroes that it reads as. */
public final class SnapshotDigest {
    private final ChunkRow row = new ChunkRow(2);
    private final ChunkHasher hasher = new ChunkHasher();
    private final ByteBuffer link = ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES);
    private long digest;
    private boolean damaged;

    /** Uses up the next entries of a report on that snapshot alone. */
    public void add(ByteBuffer entries) {
        while (entries.hasRemaining()) {
            int chunk = ChunkRow.nextChunk(entries);
            row.readFrom(entries, chunk);
            long hash = row.hash(0);
            damaged |= hash == ChunkHasher.UNKNOWN || (row.stored(0) != ChunkHasher.UNKNOWN && row.stored(0) != hash);
            if (hash != ChunkHasher.ZEROES) {
                digest = hasher.hash(
                        link.clear().putLong(digest).putInt(chunk).putLong(hash).array());
            }
        }
    }

    public Outcome.Checked outcome() {
        return new Outcome.Checked(Long.toHexString(digest), damaged);
    }
}
