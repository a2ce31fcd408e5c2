package dev.holdfast.server.http.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Asserts that something is refused. */
final class Refusals {
    private Refusals() {}

    /** Returns the cause and the fix, as one text. */
    static String refused(RefusalCode code, ThrowingCallable attempt) {
        RefusedException failure = catchThrowableOfType(RefusedException.class, attempt);
        assertThat(failure).as("a refusal").isNotNull();
        assertThat(failure.refusal().code()).as(failure.getMessage()).isEqualTo(code);
        return failure.getMessage();
    }
}
