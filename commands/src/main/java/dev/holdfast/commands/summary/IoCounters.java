package dev.holdfast.commands.summary;

import java.util.stream.LongStream;

/**
 * What a volume's client has asked of an engine since that took the attachment on. Discards count as writes of no bytes. The
 * times are sums over the finished requests, and include any wait for a limit.
 */
public record IoCounters(
        long reads,
        long writes,
        long flushes,
        long readBytes,
        long writtenBytes,
        long readNanos,
        long writeNanos,
        long flushNanos) {
    public static final IoCounters ZERO = new IoCounters(0, 0, 0, 0, 0, 0, 0, 0);

    public IoCounters {
        if (LongStream.of(reads, writes, flushes, readBytes, writtenBytes, readNanos, writeNanos, flushNanos)
                .anyMatch(count -> count < 0)) {
            throw new IllegalArgumentException("A counter cannot be negative.");
        }
    }

    /** What has been added since then. If any counter fell, all have begun again from zero, and are themselves what is known of that. */
    public IoCounters since(IoCounters earlier) {
        boolean restarted = reads < earlier.reads
                || writes < earlier.writes
                || flushes < earlier.flushes
                || readBytes < earlier.readBytes
                || writtenBytes < earlier.writtenBytes
                || readNanos < earlier.readNanos
                || writeNanos < earlier.writeNanos
                || flushNanos < earlier.flushNanos;
        return restarted
                ? this
                : new IoCounters(
                        reads - earlier.reads,
                        writes - earlier.writes,
                        flushes - earlier.flushes,
                        readBytes - earlier.readBytes,
                        writtenBytes - earlier.writtenBytes,
                        readNanos - earlier.readNanos,
                        writeNanos - earlier.writeNanos,
                        flushNanos - earlier.flushNanos);
    }
}
