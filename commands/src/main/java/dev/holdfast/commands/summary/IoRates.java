package dev.holdfast.commands.summary;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A volume's I/O over a short time. A latency is the mean of the requests that ended in that time, and is absent if none did. */
public record IoRates(
        long readIops,
        long writeIops,
        long readBytesPerSecond,
        long writeBytesPerSecond,
        @Nullable Long readLatencyMicros,
        @Nullable Long writeLatencyMicros) {
    public static IoRates of(IoCounters done, Duration time) {
        return new IoRates(
                perSecond(done.reads(), time),
                perSecond(done.writes(), time),
                perSecond(done.readBytes(), time),
                perSecond(done.writtenBytes(), time),
                meanMicros(done.readNanos(), done.reads()),
                meanMicros(done.writeNanos(), done.writes()));
    }

    /** Only an idle volume shows 0. */
    private static long perSecond(long count, Duration time) {
        return count == 0 ? 0 : Math.max(1, Math.round(1e9 * (double) count / (double) time.toNanos()));
    }

    private static @Nullable Long meanMicros(long nanos, long requests) {
        return requests == 0 ? null : Math.round((double) nanos / (double) requests / 1e3);
    }
}
