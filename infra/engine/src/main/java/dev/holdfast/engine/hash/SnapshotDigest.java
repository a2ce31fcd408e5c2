package dev.holdfast.engine.hash;

import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.hash.ChunkDigest;
import dev.holdfast.host.hash.ChunkHasher;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Sums up the hashes of one snapshot's chunks, so that replicas can be compared by a few bytes. */
public final class SnapshotDigest {
    private final int last;
    private final @Nullable Integer since;
    private final ChunkRow row;
    private final ChunkDigest digest = new ChunkDigest();
    private boolean damaged;

    /** The report is on that many {@code snapshots}. The last is the one to sum up, where it differs from the one at {@code since}. */
    public SnapshotDigest(int snapshots, @Nullable Integer since) {
        this.since = since;
        last = snapshots - 1;
        row = new ChunkRow(snapshots + 1);
    }

    /** Uses up the report's next entries. A damaged chunk of an older snapshot counts even where it has been written since, because a small write copies the rest of its chunk. */
    public void add(ByteBuffer entries) {
        while (entries.hasRemaining()) {
            int chunk = ChunkRow.nextChunk(entries);
            row.readFrom(entries, chunk);
            long hash = row.hash(last);
            damaged |= hash == ChunkHasher.UNKNOWN;
            for (int view = 0; view <= last; view++) {
                damaged |= row.stored(view) != ChunkHasher.UNKNOWN && row.stored(view) != row.hash(view);
            }
            if (hash != (since == null ? ChunkHasher.ZEROES : row.hash(since))) {
                digest.addChanged(chunk, hash);
            }
        }
    }

    public Outcome.Checked outcome() {
        return new Outcome.Checked(digest.value(), damaged);
    }
}
