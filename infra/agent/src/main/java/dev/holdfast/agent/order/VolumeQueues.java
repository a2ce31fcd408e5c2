package dev.holdfast.agent.order;

import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.VolumeId;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Runs one volume's tasks in turn, and a bounded number of volumes side by side. */
final class VolumeQueues {
    private static final int WIDTH = 16;

    /** A task that takes longer is waiting, perhaps for a hung disk, and gives its place to another volume's. */
    private static final Duration WAITING = Duration.ofSeconds(2);

    private final Executor pool;
    private final Map<VolumeId, CompletableFuture<?>> tails = new ConcurrentHashMap<>();

    VolumeQueues(String name) {
        Executor places = Threads.pool(name, WIDTH);
        // The timeout is on a copy, since a task that has not begun would be skipped once its own future is complete.
        this.pool = task -> places.execute(() -> CompletableFuture.runAsync(task, Threads.spare())
                .copy()
                .completeOnTimeout(null, WAITING.toMillis(), TimeUnit.MILLISECONDS)
                .join());
    }

    void submit(VolumeId volume, Runnable task) {
        tails.values().removeIf(CompletableFuture::isDone);
        tails.compute(
                volume,
                (id, tail) -> tail == null
                        ? CompletableFuture.runAsync(task, pool)
                        : tail.whenCompleteAsync((result, failure) -> task.run(), pool));
    }
}
