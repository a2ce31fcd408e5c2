package dev.holdfast.server.support;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets concurrent callers share one run of a task. Each gets the result of a run that began after it called, and was given its input. */
public final class CallBatcher<I, O> {
    private record Run<I, O>(List<I> inputs, CompletableFuture<O> result) {}

    private final Function<List<I>, O> task;
    private final Duration timeout;
    private @Nullable Run<I, O> current;
    private @Nullable Run<I, O> next;

    public CallBatcher(Function<List<I>, O> task) {
        this(task, Duration.ofSeconds(1));
    }

    CallBatcher(Function<List<I>, O> task, Duration timeout) {
        this.task = task;
        this.timeout = timeout;
    }

    /** The first to arrive for a run carries it out, once the one before has ended, or seems to hang, as on a connection that has gone silent. */
    public O get(I input) {
        Run<I, O> mine;
        Run<I, O> before;
        boolean first;
        synchronized (this) {
            first = next == null;
            mine = next == null ? new Run<>(new ArrayList<>(), new CompletableFuture<>()) : next;
            mine.inputs().add(input);
            next = mine;
            before = current;
        }
        CompletableFuture<O> result = mine.result();
        if (first) {
            if (before != null) {
                before.result()
                        .handle((outcome, failure) -> true)
                        .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
            synchronized (this) {
                current = mine;
                next = null;
            }
            result = result.completeAsync(() -> task.apply(mine.inputs()), Runnable::run);
        }
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
