package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.Ids;
import org.jspecify.annotations.Nullable;

/** What comes with a command: its origin, the caller's reason for it, and the source of new IDs. */
public record Request(Origin origin, @Nullable String note, Ids ids) {}
