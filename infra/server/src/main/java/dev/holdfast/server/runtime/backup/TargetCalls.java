package dev.holdfast.server.runtime.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.backup.TargetException;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Calls on one target, from threads of its own. A caller waits only so long, and not at all behind a call that hangs. */
public final class TargetCalls {
    private static final Duration TIMEOUT = Duration.ofSeconds(25);
    private static final Duration HUNG = Duration.ofSeconds(10);
    private static final Executor THREADS = Executors.newCachedThreadPool(DaemonThreads.named("target"));

    private final String what;
    private final Set<Deadline> running =
            Collections.newSetFromMap(Collections.synchronizedMap(new IdentityHashMap<>()));

    /** {@code what} names the target at the start of a sentence. */
    public TargetCalls(String what) {
        this.what = what;
    }

    /** Every failure is thrown as a refusal that names the target. */
    public <T> T call(Callable<T> work) {
        if (Stream.of(running.toArray(new Deadline[0])).anyMatch(Deadline::passed)) {
            throw silent();
        }
        try {
            return start(work).get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw refusalFor(requireNonNull(e.getCause()));
        } catch (TimeoutException e) {
            throw silent();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw silent();
        }
    }

    static void inBackground(Runnable task) {
        THREADS.execute(task);
    }

    private <T> Future<T> start(Callable<T> work) {
        Deadline hung = Deadline.in(HUNG);
        running.add(hung);
        FutureTask<T> task = new FutureTask<>(() -> {
            try {
                return work.call();
            } finally {
                running.remove(hung);
            }
        });
        THREADS.execute(task);
        return task;
    }

    private RuntimeException refusalFor(Throwable failure) {
        if (failure instanceof TargetException trouble && trouble.kind() == TargetException.Kind.WRONG_KEY) {
            return RefusalCode.WRONG_PASSPHRASE.exception(
                    what + " cannot be opened. " + failure.getMessage(),
                    "Give the passphrase with which it was first added.");
        } else if (failure instanceof IOException) {
            return RefusalCode.TARGET_FAILED.exception(
                    what + " cannot be used. " + failure.getMessage(),
                    "Check the target and its credentials. Every server and node has to reach it.");
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }

    private RefusedException silent() {
        return RefusalCode.TARGET_FAILED.exception(what + " does not answer.", "Check the target, and try again.");
    }
}
