package dev.holdfast.commands.event;

import dev.holdfast.commands.id.EventId;
import org.jspecify.annotations.Nullable;

/** An event with its ID and its origin, as an aggregate decides it. {@code subject} is the name of the volume or node. */
public record Recorded(EventId id, @Nullable String subject, Origin origin, Event event) {}
