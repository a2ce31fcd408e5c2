package dev.holdfast.server.support;

import io.smallrye.mutiny.infrastructure.Infrastructure;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Long polls that hold no thread while they wait. Each looks again when its key is signalled, and once a second in case a signal from another server was lost. */
public final class Waiters<K> {
    private static final long FALLBACK_NANOS = Duration.ofSeconds(1).toNanos();

    private final Map<K, Set<CompletableFuture<Boolean>>> waiting = new HashMap<>();
    private volatile Consumer<String> others = unused -> {};

    /** Passes each signal on to the other servers, and takes theirs. {@code parse} undoes a key's {@code toString}. */
    public void share(Function<Consumer<String>, Consumer<String>> channel, Function<String, K> parse) {
        others = channel.apply(key -> {
            if (key.isEmpty()) {
                wakeAll();
            } else {
                wake(parse.apply(key));
            }
        });
    }

    /** The first value that passes {@code done}, or the last one read when time runs out. */
    public <T> CompletableFuture<T> until(K key, Duration timeout, Supplier<T> read, Predicate<T> done) {
        return look(key, System.nanoTime() + timeout.toNanos(), read, done);
    }

    public void signal(K key) {
        wake(key);
        others.accept(String.valueOf(key));
    }

    public void signalAll() {
        wakeAll();
        others.accept("");
    }

    private void wake(K key) {
        Set<CompletableFuture<Boolean>> woken;
        synchronized (this) {
            woken = waiting.remove(key);
        }
        if (woken != null) {
            woken.forEach(waiter -> waiter.complete(true));
        }
    }

    private void wakeAll() {
        List<K> keys;
        synchronized (this) {
            keys = List.copyOf(waiting.keySet());
        }
        keys.forEach(this::wake);
    }

    private <T> CompletableFuture<T> look(K key, long deadline, Supplier<T> read, Predicate<T> done) {
        // Listening starts before the read, or a signal between the two would be missed.
        CompletableFuture<Boolean> signal = listen(key);
        boolean waits = false;
        try {
            T value = read.get();
            long left = deadline - System.nanoTime();
            if (done.test(value) || left <= 0) {
                return CompletableFuture.completedFuture(value);
            }
            waits = true;
            return signal.completeOnTimeout(false, Math.min(left, FALLBACK_NANOS), TimeUnit.NANOSECONDS)
                    .thenComposeAsync(
                            signalled -> {
                                forget(key, signal);
                                return look(key, deadline, read, done);
                            },
                            Infrastructure.getDefaultWorkerPool());
        } finally {
            if (!waits) {
                forget(key, signal);
            }
        }
    }

    private synchronized CompletableFuture<Boolean> listen(K key) {
        CompletableFuture<Boolean> signal = new CompletableFuture<>();
        waiting.computeIfAbsent(key, unused -> Collections.newSetFromMap(new IdentityHashMap<>()))
                .add(signal);
        return signal;
    }

    @SuppressWarnings("CollectionUndefinedEquality") // The set compares by identity.
    private synchronized void forget(K key, CompletableFuture<Boolean> signal) {
        waiting.computeIfPresent(
                key, (unused, signals) -> signals.remove(signal) && signals.isEmpty() ? null : signals);
    }
}
