package simulation;

import java.util.function.Supplier;

/** A broken promise. */
final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Violation(String promise, String what) {
        super(promise + ": " + what);
    }

    static void unless(boolean holds, String promise, Supplier<String> what) {
        if (!holds) {
            throw new Violation(promise, what.get());
        }
    }
}
