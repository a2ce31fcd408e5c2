package dev.holdfast.engine.replication;

import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.state.Marks;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a volume that a copy has yet to look at: those that are marked, but for any that read as zeroes on every replica. */
final class CopyPlan {
    private final Marks marks;
    private final long sizeBytes;
    private final int blockBytes;
    private final boolean whole;
    private final Deque<Span> spans = new ArrayDeque<>();
    private long mappedBytes;
    private @Nullable ByteRange run;

    /** With {@code blank}, the target had nothing there, so a copy of the whole volume need not read it. */
    record Span(long offset, int length, boolean blank) {}

    CopyPlan(Marks marks, Size size, int blockBytes) {
        this.marks = marks;
        this.sizeBytes = size.bytes();
        this.blockBytes = blockBytes;
        this.whole = marks.covers(0, sizeBytes);
        skipUnmarked();
    }

    /** Where the next marked part begins that has not been mapped. */
    long mappedBytes() {
        return mappedBytes;
    }

    boolean isEmpty() {
        return spans.isEmpty();
    }

    long position() {
        return spans.isEmpty() ? mappedBytes : spans.getFirst().offset();
    }

    /** Takes the {@link Extents} of the members and of any target from {@link #mappedBytes} on, as far as all of them go. */
    void add(List<ByteBuf> members, @Nullable ByteBuf target) {
        List<Cursor> cursors = Stream.concat(Stream.ofNullable(target), members.stream())
                .map(extents -> new Cursor(extents.slice()))
                .toList();
        long position = mappedBytes;
        while (cursors.stream().allMatch(Cursor::hasMore)) {
            int length = cursors.stream().mapToInt(cursor -> cursor.left).min().orElseThrow();
            if (!cursors.stream().allMatch(cursor -> cursor.zero)) {
                addMarked(position, position + length, whole && target != null && cursors.get(0).zero);
            }
            position += length;
            cursors.forEach(cursor -> cursor.left -= length);
        }
        mappedBytes = position;
        skipUnmarked();
    }

    int nextLength(int mostBytes) {
        return Math.min(mostBytes, spans.getFirst().length());
    }

    Span take(int mostBytes) {
        Span first = spans.removeFirst();
        if (first.length() <= mostBytes) {
            return first;
        }
        spans.addFirst(new Span(first.offset() + mostBytes, first.length() - mostBytes, first.blank()));
        return new Span(first.offset(), mostBytes, first.blank());
    }

    /** A vote is on whole blocks, and an extent may end within one. */
    private void addMarked(long from, long to, boolean blank) {
        for (ByteRange part = runFrom(from);
                part != null && part.offset() < to;
                part = part.end() < to ? runFrom(part.end()) : null) {
            long start = Math.max(from, part.offset());
            long end = Math.min(to, part.end());
            long first = start - start % blockBytes;
            long last = Math.min(sizeBytes, end + Math.floorMod(-end, blockBytes));
            spans.add(new Span(first, (int) (last - first), blank && first == start && last == end));
        }
    }

    private void skipUnmarked() {
        ByteRange next = runFrom(mappedBytes);
        mappedBytes = next == null ? sizeBytes : Math.min(sizeBytes, Math.max(mappedBytes, next.offset()));
    }

    /** The offsets only rise, so a long run is found once. */
    private @Nullable ByteRange runFrom(long offset) {
        if (run == null || run.end() <= offset) {
            run = marks.runFrom(offset);
        }
        return run;
    }

    private static final class Cursor {
        private final ByteBuf extents;
        private int left;
        private boolean zero;

        Cursor(ByteBuf extents) {
            this.extents = extents;
        }

        boolean hasMore() {
            if (left == 0 && extents.isReadable()) {
                left = extents.readInt();
                zero = (extents.readInt() & Extents.READS_AS_ZERO) != 0;
            }
            return left > 0;
        }
    }
}
