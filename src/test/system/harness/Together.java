package system.harness;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Callers that all start at the same moment. */
public final class Together {
    private Together() {}

    public static <T> List<T> run(int callers, IntFunction<T> call) {
        CyclicBarrier start = new CyclicBarrier(callers);
        List<Callable<T>> calls = IntStream.range(0, callers)
                .<Callable<T>>mapToObj(number -> () -> {
                    start.await();
                    return call.apply(number);
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            return Unchecked.get(() -> threads.invokeAll(calls)).stream()
                    .map(result -> Unchecked.get(result::get))
                    .toList();
        } finally {
            threads.shutdownNow();
        }
    }
}
