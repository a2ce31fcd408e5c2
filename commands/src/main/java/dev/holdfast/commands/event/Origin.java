package dev.holdfast.commands.event;

import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Actor;
import org.jspecify.annotations.Nullable;

/**
 * Where a command or an event comes from.
 *
 * @param actor who sent the command
 * @param initiatedBy who started the operation
 * @param causedBy the event that led to this one
 */
public record Origin(
        Actor actor,
        Actor initiatedBy,
        @Nullable OperationId operationId,
        @Nullable EventId causedBy) {
    public static Origin of(Actor actor) {
        return new Origin(actor, actor, null, null);
    }

    /** The origin of what Holdfast does in response to the event that has this origin and the given ID. */
    public Origin following(EventId event) {
        return new Origin(Actor.HOLDFAST, initiatedBy, operationId, event);
    }
}
