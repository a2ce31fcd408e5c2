package dev.holdfast.cli.program;

import java.time.Duration;

/** A moment on the monotonic clock. */
public record Deadline(long nanoTime) {
    public static Deadline after(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanoTime >= 0;
    }

    /** The time that is left, in whole milliseconds, rounded up so that waiting for it passes the deadline. */
    public Duration leftUpTo(Duration most) {
        long millis = Math.floorDiv(nanoTime - System.nanoTime(), 1_000_000) + 1;
        return Duration.ofMillis(Math.max(0, Math.min(millis, most.toMillis())));
    }
}
