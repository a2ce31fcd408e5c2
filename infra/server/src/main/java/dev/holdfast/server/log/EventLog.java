package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the log by position, which is the one order of events. */
@Singleton
public final class EventLog {
    private static final String SELECT = "select " + StoredEvent.COLUMNS + " from events ";

    static final int PAGE = 1000;

    private final Sql sql;

    EventLog(Sql sql) {
        this.sql = sql;
    }

    public List<StoredEvent> after(long position, int limit) {
        return sql.query(SELECT + "where position > ? order by position limit ?", StoredEvent::read, position, limit);
    }

    /** The entries after one position and up to another, read a page at a time. */
    public Iterator<LogEntry> entries(long after, long upTo) {
        return new Iterator<>() {
            private final Deque<StoredEvent> page = new ArrayDeque<>();
            private long position = after;

            @Override
            public boolean hasNext() {
                if (page.isEmpty() && position < upTo) {
                    page.addAll(after(position, PAGE));
                }
                return !page.isEmpty() && page.element().position() <= upTo;
            }

            @Override
            public LogEntry next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                position = page.element().position();
                return page.remove().entry();
            }
        };
    }

    public List<StoredEvent> at(List<Long> positions) {
        long[] array = positions.stream().mapToLong(Long::longValue).toArray();
        return sql.query(SELECT + "where position = any(?) order by position", StoredEvent::read, array);
    }

    /** One aggregate's events after a sequence number, in order, as far as they have positions. */
    List<StoredEvent> ofAggregate(String aggregateId, long afterSequence, int limit) {
        return sql
                .query(
                        SELECT + "where aggregate_id = ? and sequence > ? order by sequence limit " + limit,
                        StoredEvent::read,
                        aggregateId,
                        afterSequence)
                .stream()
                .takeWhile(event -> event.position() > 0)
                .toList();
    }

    public Optional<StoredEvent> find(EventId id) {
        return sql.query(SELECT + "where id = ?", StoredEvent::read, id).stream()
                .findFirst();
    }

    public boolean holds(long position, EventId id) {
        return !sql.query("select 1 from events where position = ? and id = ?", row -> true, position, id)
                .isEmpty();
    }

    public @Nullable OperationId operationOf(EventId id) {
        return find(id).map(event -> event.decode().recorded().origin().operationId())
                .orElse(null);
    }
}
