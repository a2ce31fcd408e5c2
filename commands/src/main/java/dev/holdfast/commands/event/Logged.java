package dev.holdfast.commands.event;

import java.time.Instant;

/** A committed event in its place in the log. {@code sequence} counts within the aggregate, from 0; {@code position} across the log, from 1. */
public record Logged(
        long position,
        Instant time,
        AggregateType aggregateType,
        String aggregateId,
        long sequence,
        Recorded recorded) {
    public Event event() {
        return recorded.event();
    }
}
