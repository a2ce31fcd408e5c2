package system.harness;

import dev.holdfast.api.client.ProblemException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Waiting on conditions. The patience is for a loaded machine, and asserts nothing about speed. */
public final class Await {
    public static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofMillis(50);

    // None outside the tests' JVMs: a benchmark times what it waits for.
    private static final long SLACK_MILLIS = Boolean.getBoolean("holdfast.testing") ? 400 : 0;

    private Await() {}

    public static void until(String what, BooleanSupplier condition) {
        until(what, condition::getAsBoolean, holds -> holds);
    }

    /** Looks until the value will do, and returns it. A look that gets no answer, as from a server that is down, is repeated. */
    public static <T> T until(String what, Supplier<T> look, Predicate<? super T> willDo) {
        return until(what, PATIENCE, PAUSE, look, willDo);
    }

    /** For a wait that is long, or a look that is costly. */
    public static <T> T until(
            String what, Duration patience, Duration pause, Supplier<T> look, Predicate<? super T> willDo) {
        long start = System.nanoTime();
        while (true) {
            Object last;
            try {
                T value = look.get();
                if (willDo.test(value)) {
                    return value;
                }
                last = value;
            } catch (UncheckedIOException e) {
                last = e;
            } catch (ProblemException e) {
                if (!e.problem().retryable()) {
                    throw e;
                }
                last = e;
            }
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            if (waited.compareTo(patience) > 0) {
                throw new AssertionError("Gave up waiting for " + what + ". Last seen: " + last);
            }
            // Looking takes processor time from what is awaited, so a long wait looks less often.
            Unchecked.run(() -> Thread.sleep(pause.toMillis() + Math.min(waited.toMillis() / 8, SLACK_MILLIS)));
        }
    }

    /** Repeats a request that is safe to repeat, for as long as no server answers it. */
    public static void answered(String what, Runnable request) {
        until("an answer to " + what, () -> {
            request.run();
            return true;
        });
    }

    public static <T> T present(String what, Supplier<Optional<T>> look) {
        return until(what, look, Optional::isPresent).orElseThrow();
    }
}
