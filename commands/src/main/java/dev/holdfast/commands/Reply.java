package dev.holdfast.commands;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.Refusal;

/** An aggregate's answer to a command. */
public sealed interface Reply {
    /** The request is carried out by this operation, which may be an earlier one that it joined. */
    record Accepted(OperationId operationId) implements Reply {}

    /** The command needed no operation: it took effect at once, or there was nothing left for it to do. */
    record Noted() implements Reply {}

    /** Nothing was recorded. */
    record Refused(Refusal refusal) implements Reply {}
}
