package dev.holdfast.engine.hash;

import dev.holdfast.commands.order.Outcome;
import java.nio.ByteBuffer;

/** Sums up the hashes of one snapshot's chunks, so that replicas can be compared by a few bytes. A hole counts as the zeroes that it reads as. */
public final class SnapshotDigest {
    private final int last;
    private final ChunkRow row;
    private final ChunkHasher hasher = new ChunkHasher();
    private final ByteBuffer link = ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES);
    private long digest;
    private boolean damaged;

    /** @param snapshots how many the report is on. The last is the one to sum up. */
    public SnapshotDigest(int snapshots) {
        last = snapshots - 1;
        row = new ChunkRow(snapshots + 1);
    }

    /** Uses up the report's next entries. A damaged chunk of an older snapshot counts if the last one shows the same bytes. */
    public void add(ByteBuffer entries) {
        while (entries.hasRemaining()) {
            int chunk = ChunkRow.nextChunk(entries);
            row.readFrom(entries, chunk);
            long hash = row.hash(last);
            damaged |= hash == ChunkHasher.UNKNOWN;
            for (int view = 0; view <= last; view++) {
                damaged |=
                        row.hash(view) == hash && row.stored(view) != ChunkHasher.UNKNOWN && row.stored(view) != hash;
            }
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
