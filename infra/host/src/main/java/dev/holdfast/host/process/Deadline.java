package dev.holdfast.host.process;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A moment on the monotonic clock at which a wait gives up. */
public record Deadline(long nanos) {
    private static final long FIRST_PAUSE_NANOS = 500_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    public interface Condition<E extends Exception> {
        boolean holds() throws E;
    }

    public static Deadline in(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    public boolean passed() {
        return nanos - System.nanoTime() <= 0;
    }

    /** Rounded up, so that waiting this long passes the deadline. */
    public Duration left() {
        return Duration.ofMillis(Math.max(0, Math.floorDiv(nanos - System.nanoTime(), 1_000_000) + 1));
    }

    public Duration leftUpTo(Duration most) {
        return Collections.min(List.of(left(), most));
    }

    /** Whether the condition came to hold in time. It looks often at first, because most waits take a few milliseconds. */
    public <E extends Exception> boolean poll(Condition<E> condition) throws E {
        long pauseNanos = FIRST_PAUSE_NANOS;
        while (!condition.holds()) {
            if (passed()) {
                return false;
            }
            LockSupport.parkNanos(pauseNanos);
            pauseNanos = Math.min(LONGEST_PAUSE_NANOS, pauseNanos + pauseNanos / 8);
        }
        return true;
    }

    public void await(String what, Condition<IOException> condition) throws IOException {
        if (!poll(condition)) {
            throw new SocketTimeoutException("Timed out waiting for " + what + ".");
        }
    }
}
