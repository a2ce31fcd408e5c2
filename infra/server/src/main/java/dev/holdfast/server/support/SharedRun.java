package dev.holdfast.server.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets concurrent callers share one run of a task. Each gets the result of a run that began after it called. */
public final class SharedRun<T> {
    private final Supplier<T> task;
    private @Nullable CompletableFuture<T> current;
    private @Nullable CompletableFuture<T> next;

    public SharedRun(Supplier<T> task) {
        this.task = task;
    }

    /** The first to arrive for a run carries it out, once the one before has ended. */
    public T get() {
        CompletableFuture<T> mine;
        CompletableFuture<T> before;
        boolean first;
        synchronized (this) {
            first = next == null;
            mine = next == null ? new CompletableFuture<>() : next;
            next = mine;
            before = current;
        }
        if (first) {
            if (before != null) {
                before.handle((result, failure) -> true).join();
            }
            synchronized (this) {
                current = mine;
                next = null;
            }
            mine = mine.completeAsync(task, Runnable::run);
        }
        try {
            return mine.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
