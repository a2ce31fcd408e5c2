package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.operation.Reason;
import org.jspecify.annotations.Nullable;

/** What the aggregates' parts of a recovery have in common. */
public final class Recoveries {
    private Recoveries() {}

    /** Why an operation that was running is ended. It is not undone, as it may well have succeeded. */
    public static Reason cutShort(@Nullable EventId cause) {
        return new Reason(
                Reason.Code.OVERTAKEN, "Overtaken by a recovery. The log does not say how far it came.", cause);
    }
}
