package dev.holdfast.cli.program;

import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Turns SIGTERM and Ctrl-C into an exception at the next pause, so that a command cleans up in its own {@code finally}
 * blocks, on its own thread. Interrupts are not used, because they would also break the clean-up's waits and files.
 */
public final class StopSignal {
    private final CountDownLatch requested = new CountDownLatch(1);
    private final CompletableFuture<Integer> exitStatus = new CompletableFuture<>();

    /** The command has been asked to stop. */
    public static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** From now on a signal ends the process only once the command has {@link #finished}, and with its status. */
    public void catchSignals() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            request();
            Runtime.getRuntime().halt(exitStatus.join());
        }));
    }

    public void request() {
        requested.countDown();
    }

    public void finished(int status) {
        exitStatus.complete(status);
    }

    /** Throws {@link Stopped} as soon as a stop is requested. */
    public void pause(Duration time) {
        try {
            if (!requested.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Stopped();
    }

    /** Whether the condition came to hold within the limit. It is tried at least once. */
    public boolean poll(Duration limit, Duration interval, BooleanSupplier condition) {
        Deadline deadline = Deadline.in(limit);
        while (!condition.getAsBoolean()) {
            if (deadline.passed()) {
                return false;
            }
            pause(deadline.leftUpTo(interval));
        }
        return true;
    }
}
