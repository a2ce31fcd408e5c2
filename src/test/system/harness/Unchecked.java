package system.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** Spares tests the checked exceptions that they could only pass on. */
public final class Unchecked {
    private Unchecked() {}

    public interface Action {
        void run() throws Exception;
    }

    public static void run(Action action) {
        get(() -> {
            action.run();
            return true;
        });
    }

    public static <T> T get(Callable<T> call) {
        try {
            return call.call();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
