package dev.holdfast.agent.order;

import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.VolumeId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Runs one volume's tasks in turn, and a bounded number of volumes side by side. */
final class VolumeQueues {
    private static final int WIDTH = 16;

    private final Executor pool;
    private final Map<VolumeId, CompletableFuture<?>> tails = new ConcurrentHashMap<>();

    VolumeQueues(String name) {
        this.pool = Threads.pool(name, WIDTH);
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
