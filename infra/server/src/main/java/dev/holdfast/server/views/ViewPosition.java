package dev.holdfast.server.views;

import dev.holdfast.commands.refusal.RefusalCode;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/** How far the views have come. Waiting readers share one poll, so that they do not slow down the views that they wait for. */
final class ViewPosition {
    private static final long POLL_MILLIS = 100;

    private final LongSupplier stored;
    private final Lock polling = new ReentrantLock();
    private long nextPollNanos = System.nanoTime();
    private final Object lock = new Object();
    private long position;

    ViewPosition(LongSupplier stored) {
        this.stored = stored;
    }

    void reached(long reached) {
        synchronized (lock) {
            position = Math.max(position, reached);
            lock.notifyAll();
        }
    }

    long known() {
        synchronized (lock) {
            return position;
        }
    }

    void await(long wanted, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!waitBriefly(wanted)) {
            pollIfDue();
            if (System.nanoTime() - deadline > 0) {
                throw RefusalCode.UNAVAILABLE.exception(
                        "The views are more than " + timeout.toSeconds() + " s behind the log.",
                        "Try again, and see the server's log if it lasts.");
            }
        }
    }

    /** The processor may be on another server, or have been ahead before this one started. */
    private void pollIfDue() {
        if (polling.tryLock()) {
            try {
                if (System.nanoTime() - nextPollNanos >= 0) {
                    reached(stored.getAsLong());
                    nextPollNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS);
                }
            } finally {
                polling.unlock();
            }
        }
    }

    private boolean waitBriefly(long wanted) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS);
        synchronized (lock) {
            try {
                while (position < wanted && end - System.nanoTime() > 0) {
                    TimeUnit.NANOSECONDS.timedWait(lock, end - System.nanoTime());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted while waiting for the views", e);
            }
            return position >= wanted;
        }
    }
}
