package dev.holdfast.commands.refusal;

import java.util.Optional;
import java.util.function.Supplier;

/** Carries a {@link Refusal} out of a constructor, a parser or a rule. */
public final class RefusedException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final transient Refusal refusal;

    RefusedException(Refusal refusal) {
        super(refusal.detail() + " " + refusal.hint());
        this.refusal = refusal;
    }

    public Refusal refusal() {
        return refusal;
    }

    /** Empty if the value is refused. */
    public static <T> Optional<T> orEmpty(Supplier<T> value) {
        try {
            return Optional.of(value.get());
        } catch (RefusedException e) {
            return Optional.empty();
        }
    }
}
