package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.Ids;
import org.jspecify.annotations.Nullable;

/** What comes with a command: its origin, the caller's reason for it, the source of new IDs, and the sagas' flows. */
public record Request(Origin origin, @Nullable String note, Ids ids, Flows flows) {}
