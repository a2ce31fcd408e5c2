package dev.holdfast.engine.replication;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;

/** The parts of a volume that a copy has yet to look at: all but those that read as zeroes on both sides. */
final class CopyPlan {
    private final Deque<Span> spans = new ArrayDeque<>();
    private long mappedBytes;

    /** With {@code blank}, the target had nothing there, so there is nothing to compare. */
    record Span(long offset, int length, boolean blank) {}

    long mappedBytes() {
        return mappedBytes;
    }

    boolean isEmpty() {
        return spans.isEmpty();
    }

    long position() {
        return spans.isEmpty() ? mappedBytes : spans.getFirst().offset();
    }

    /** Takes the {@link Extents} of both sides from {@link #mappedBytes} on, as far as both go. */
    void add(ByteBuf source, ByteBuf target) {
        Cursor from = new Cursor(source.slice());
        Cursor to = new Cursor(target.slice());
        while (from.hasMore() && to.hasMore()) {
            int length = Math.min(from.left, to.left);
            if (!from.zero || !to.zero) {
                spans.add(new Span(mappedBytes, length, to.zero));
            }
            mappedBytes += length;
            from.left -= length;
            to.left -= length;
        }
    }

    Span take(int mostBytes) {
        Span first = spans.removeFirst();
        if (first.length() <= mostBytes) {
            return first;
        }
        spans.addFirst(new Span(first.offset() + mostBytes, first.length() - mostBytes, first.blank()));
        return new Span(first.offset(), mostBytes, first.blank());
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
