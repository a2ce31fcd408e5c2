package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Recorded;
import java.util.List;

/** The events to append, and the answer to give once they are committed. */
public record Decision(List<Recorded> events, Reply reply) {}
