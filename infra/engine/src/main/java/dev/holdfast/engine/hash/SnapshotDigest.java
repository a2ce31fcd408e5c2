package dev.holdfast.engine.hash;

import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.hash.ChunkDigest;
import dev.holdfast.host.hash.ChunkHasher;
import java.nio.ByteBuffer;

/** Sums up the hashes of one snapshot's chunks, so that replicas can be compared by a few bytes. */
public final class SnapshotDigest {
    private final int last;
    private final ChunkRow row;
    private final ChunkDigest digest = new ChunkDigest();
    private boolean damaged;

    /** @param snapshots how many the report is on. The last is the one to sum up. */
    public SnapshotDigest(int snapshots) {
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
            digest.add(chunk, hash);
        }
    }

    public Outcome.Checked outcome() {
        return new Outcome.Checked(digest.value(), damaged);
    }
}
