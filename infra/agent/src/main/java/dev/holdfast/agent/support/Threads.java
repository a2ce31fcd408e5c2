package dev.holdfast.agent.support;

import dev.holdfast.host.process.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.commons.io.function.IORunnable;

/** The agent's threads. None keeps the process alive, and idle ones end, which keeps an idle agent small. */
public final class Threads {
    private static final ExecutorService SPARE = Executors.newCachedThreadPool(DaemonThreads.named("spare"));

    private Threads() {}

    public static Executor pool(String name, int size) {
        var pool = new ThreadPoolExecutor(
                size, size, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), DaemonThreads.named(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** For work that mostly waits, and whose amount the caller bounds. */
    public static Executor spare() {
        return SPARE;
    }

    public static <T, R> List<R> inParallel(Collection<T> items, Function<T, R> work) {
        List<CompletableFuture<R>> started = items.stream()
                .map(item -> CompletableFuture.supplyAsync(() -> work.apply(item), SPARE))
                .toList();
        return started.stream().map(CompletableFuture::join).toList();
    }

    public static void after(Duration delay, Runnable task) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, SPARE)
                .execute(task);
    }

    /** Runs {@code task} for the rest of the process's life, whatever it throws. */
    public static void repeat(String name, Duration pause, IORunnable task) {
        Log.Once trouble = new Log.Once();
        Runnable loop = () -> {
            while (true) {
                try {
                    task.run();
                    trouble.passed();
                } catch (IOException | RuntimeException e) {
                    trouble.info(name + ": " + Log.describe(e));
                }
                pause(pause);
            }
        };
        DaemonThreads.executor(name).execute(loop);
    }

    public static void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
    }
}
