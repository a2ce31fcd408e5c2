package dev.holdfast.agent.support;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A moment on the monotonic clock at which a wait gives up. */
public record Deadline(long nanos) {
    private static final long FIRST_PAUSE_NANOS = 500_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    public interface Condition {
        boolean holds() throws IOException;
    }

    public static Deadline in(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    public boolean passed() {
        return nanos - System.nanoTime() <= 0;
    }

    public long millisLeft() {
        return Math.max(0, (nanos - System.nanoTime()) / 1_000_000);
    }

    public Deadline atMost(Duration time) {
        Deadline other = in(time);
        return other.nanos - nanos < 0 ? other : this;
    }

    /** Looks often at first, because most of what the agent waits for takes a few milliseconds. */
    public void await(String what, Condition condition) throws IOException {
        long pauseNanos = FIRST_PAUSE_NANOS;
        while (!condition.holds()) {
            if (passed()) {
                throw new SocketTimeoutException("Timed out waiting for " + what + ".");
            }
            LockSupport.parkNanos(pauseNanos);
            pauseNanos = Math.min(LONGEST_PAUSE_NANOS, pauseNanos + pauseNanos / 8);
        }
    }
}
