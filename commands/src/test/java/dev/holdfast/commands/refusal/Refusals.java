package dev.holdfast.commands.refusal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Asserts that something is refused. */
public final class Refusals {
    private Refusals() {}

    /** Returns the cause and the fix, as one text. */
    public static String refused(RefusalCode code, ThrowingCallable attempt) {
        RefusedException failure = catchThrowableOfType(RefusedException.class, attempt);
        assertThat(failure).as("a refusal").isNotNull();
        assertThat(failure.refusal().code()).isEqualTo(code);
        return failure.getMessage();
    }
}
