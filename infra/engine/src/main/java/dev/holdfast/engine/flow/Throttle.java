package dev.holdfast.engine.flow;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Limits;

/** Spaces a volume's requests so that they keep to its limits. A request may be larger than a second's worth, and the next then waits. */
final class Throttle {
    private static final double NANOS = 1e9;

    /** How much of an idle time can be made up for, which also makes up for timers that fire late. */
    private static final long BURST_NANOS = 100_000_000;

    private final double nanosPerRequest;
    private final double nanosPerByte;
    private long requestsDue;
    private long bytesDue;

    Throttle(Limits limits, long nowNanos) {
        Long iops = limits.iops();
        Size bytes = limits.bytesPerSecond();
        nanosPerRequest = iops == null ? 0 : NANOS / (double) iops;
        nanosPerByte = bytes == null ? 0 : NANOS / (double) bytes.bytes();
        requestsDue = nowNanos;
        bytesDue = nowNanos;
    }

    /** Not positive if a request may go now. */
    long waitNanos(long nowNanos) {
        return Math.max(requestsDue - nowNanos, bytesDue - nowNanos);
    }

    void charge(int requests, long bytes, long nowNanos) {
        requestsDue = after(requestsDue, requests * nanosPerRequest, nowNanos);
        bytesDue = after(bytesDue, (double) bytes * nanosPerByte, nowNanos);
    }

    private static long after(long due, double costNanos, long nowNanos) {
        return nowNanos + Math.max(due - nowNanos, -BURST_NANOS) + (long) Math.ceil(costNanos);
    }
}
