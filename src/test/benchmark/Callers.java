package benchmark;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import system.harness.Unchecked;

/** Threads that each make one call after another, on a connection of their own. */
final class Callers {
    /** {@code number} counts the calls of all the callers, from 0. */
    interface Call {
        void make(Wire wire, int number);
    }

    record Outcome(Samples times, double seconds) {
        double perSecond() {
            return times.count() / seconds;
        }
    }

    private final Wire.Target target;
    private final Call call;
    private final AtomicInteger next = new AtomicInteger();

    Callers(Wire.Target target, Call call) {
        this.target = target;
        this.call = call;
    }

    /** The time includes that of the calls which are under way at the end. */
    Outcome runFor(int callers, Duration time) {
        long end = System.nanoTime() + time.toNanos();
        return run(callers, () -> System.nanoTime() < end);
    }

    Outcome run(int callers, int calls) {
        AtomicInteger left = new AtomicInteger(calls);
        return run(callers, () -> left.getAndDecrement() > 0);
    }

    private Outcome run(int callers, BooleanSupplier more) {
        Samples times = new Samples();
        Callable<Boolean> caller = () -> {
            try (Wire wire = new Wire(target)) {
                while (more.getAsBoolean()) {
                    times.time(() -> call.make(wire, next.getAndIncrement()));
                }
            }
            return true;
        };
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            long start = System.nanoTime();
            for (Future<Boolean> ended : Unchecked.get(() -> threads.invokeAll(Collections.nCopies(callers, caller)))) {
                Unchecked.get(ended::get);
            }
            return new Outcome(times, (System.nanoTime() - start) / 1e9);
        } finally {
            threads.shutdownNow();
        }
    }
}
