package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.volume.Precondition;

/** The check behind {@code If-Match}. */
public final class Preconditions {
    private Preconditions() {}

    public static void check(Precondition precondition, long revision) {
        Long expected = precondition.revision();
        if (expected != null && expected != revision) {
            throw RefusalCode.PRECONDITION_FAILED.exception(
                    "If-Match names revision " + expected + ", but the current revision is " + revision + ".",
                    "Read it again, and repeat the change with the new ETag if you still mean it.");
        }
    }
}
