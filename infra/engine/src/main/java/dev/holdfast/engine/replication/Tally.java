package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.List;

/** What the votes of one job have come to. */
final class Tally {
    private static final int MOST_DISPUTES = 64;

    private final List<ByteRange> disputed = new ArrayList<>();
    private long comparedBytes;
    private long copiedBytes;

    void compared(long bytes) {
        comparedBytes += bytes;
    }

    void copied(long bytes) {
        copiedBytes += bytes;
    }

    /** Past the limit, the last range grows to take in the rest. */
    void disputed(long offset, long length) {
        ByteRange last = disputed.isEmpty() ? null : disputed.get(disputed.size() - 1);
        if (last != null && (last.end() == offset || disputed.size() == MOST_DISPUTES)) {
            long start = Math.min(last.offset(), offset);
            disputed.set(disputed.size() - 1, new ByteRange(start, Math.max(last.end(), offset + length) - start));
        } else {
            disputed.add(new ByteRange(offset, length));
        }
    }

    long copiedBytes() {
        return copiedBytes;
    }

    Outcome.Copied outcome() {
        return new Outcome.Copied(new Size(comparedBytes), new Size(copiedBytes), List.copyOf(disputed));
    }
}
