package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.projections.store.MemoryViews;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** The log, as far as one question is concerned: a server's, or an export. It does not grow while it is asked. */
public interface Trail {
    /** An event's place. */
    record Mark(long position, Instant time) {}

    Mark last();

    /** For a position from 1 to the last. */
    Mark at(long position);

    /** The event that was stamped last, at or before the time. */
    Optional<Mark> lastBy(Instant time);

    /** Gives the matching events in order, up to and including a position. */
    void scan(Search search, long upTo, Consumer<Logged> action);

    Optional<Logged> find(EventId id);

    /** This replays all that came before, so it is asked only when needed. A server has a quicker way for the present. */
    default Surroundings surroundings(long position) {
        MemoryViews views = new MemoryViews();
        scan(Search.ALL, position, views::apply);
        return Surroundings.of(views);
    }
}
