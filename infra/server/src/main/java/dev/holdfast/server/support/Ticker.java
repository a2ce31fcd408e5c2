package dev.holdfast.server.support;

import dev.holdfast.host.process.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;

/** Runs a task on a thread of its own: at a steady interval, and at once when woken. A failure is logged, and the next run goes ahead. */
public final class Ticker {
    private static final Logger LOG = Logger.getLogger(Ticker.class);

    private static final Duration LONGEST_REST = Duration.ofMillis(250);

    private final Semaphore wakes = new Semaphore(0);
    private final Thread thread;
    private volatile boolean stopped;

    public Ticker(Duration interval, String name, Runnable task) {
        thread = DaemonThreads.named("holdfast-" + name).newThread(() -> loop(interval, name, task));
    }

    public static Ticker every(Duration interval, String name, Runnable task) {
        return new Ticker(interval, name, task).start();
    }

    public Ticker start() {
        thread.start();
        return this;
    }

    /** For a task that is woken by every change: under load it takes a tenth of the time, and otherwise runs at once. */
    public static Runnable resting(Runnable task) {
        return () -> {
            long started = System.nanoTime();
            task.run();
            LockSupport.parkNanos(Math.min(9 * (System.nanoTime() - started), LONGEST_REST.toNanos()));
        };
    }

    /** Wakes that arrive during a run add up to one more run. */
    public void wake() {
        wakes.release();
    }

    public void stop() {
        stopped = true;
        wake();
    }

    private void loop(Duration interval, String name, Runnable task) {
        boolean failing = false;
        while (!stopped) {
            try {
                task.run();
                failing = false;
            } catch (RuntimeException e) {
                if (!failing && !stopped) {
                    LOG.warnf(e, "The %s task failed, and will be retried", name);
                }
                failing = true;
            }
            try {
                if (wakes.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS)) {
                    wakes.drainPermits();
                }
            } catch (InterruptedException e) {
                return;
            }
        }
    }
}
