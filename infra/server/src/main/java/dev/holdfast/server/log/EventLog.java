package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the log by position, which is the one order of events. */
@Singleton
public record EventLog(Sql sql) {
    private static final String SELECT = "select " + EventRows.COLUMNS + " from events ";

    static final int PAGE = 1000;

    public List<LogEntry> after(long position, int limit) {
        return sql.query(SELECT + "where position > ? order by position limit ?", EventRows::read, position, limit);
    }

    /** The entries after one position and up to another, read a page at a time. */
    public Iterator<LogEntry> entries(long after, long upTo) {
        return Stream.iterate(
                        after(after, PAGE),
                        page -> !page.isEmpty(),
                        page -> page.size() < PAGE
                                ? List.of()
                                : after(page.get(PAGE - 1).position(), PAGE))
                .flatMap(List::stream)
                .takeWhile(entry -> entry.position() <= upTo)
                .iterator();
    }

    public List<LogEntry> at(List<Long> positions) {
        long[] array = positions.stream().mapToLong(Long::longValue).toArray();
        return sql.query(SELECT + "where position = any(?) order by position", EventRows::read, array);
    }

    /** One aggregate's events after a sequence number, in order, as far as they have positions. */
    List<LogEntry> ofAggregate(String aggregateId, long afterSequence, int limit) {
        return sql
                .query(
                        SELECT + "where aggregate_id = ? and sequence > ? order by sequence limit " + limit,
                        EventRows::read,
                        aggregateId,
                        afterSequence)
                .stream()
                .takeWhile(event -> event.position() > 0)
                .toList();
    }

    public Optional<LogEntry> find(EventId id) {
        return sql.first(SELECT + "where id = ?", EventRows::read, id);
    }

    public boolean holds(long position, EventId id) {
        return sql.exists("select 1 from events where position = ? and id = ?", position, id);
    }

    public @Nullable OperationId operationOf(EventId id) {
        return find(id).map(event -> event.decode().recorded().origin().operationId())
                .orElse(null);
    }

    /** In the caller's transaction. Rows that have positions need the lock on the log's end, unless the log is empty. */
    public void insert(List<LogEntry> events) {
        sql.update(
                """
                insert into events (position, id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata, hash)
                select nullif(a, 0), b, c, d, e, 'epoch'::timestamptz + f * interval '1 millisecond', g, h, i, j, nullif(k, '')
                from unnest(?::bigint[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::bytea[], ?::bytea[], ?::bytea[])
                    new (a, b, c, d, e, f, g, h, i, j, k)""",
                events.stream().mapToLong(LogEntry::position).toArray(),
                events.stream().map(LogEntry::id).toArray(String[]::new),
                events.stream().map(LogEntry::aggregateType).toArray(String[]::new),
                events.stream().map(LogEntry::aggregateId).toArray(String[]::new),
                events.stream().mapToLong(LogEntry::sequence).toArray(),
                events.stream().mapToLong(event -> event.time().toEpochMilli()).toArray(),
                events.stream().map(LogEntry::type).toArray(String[]::new),
                events.stream().map(LogEntry::revision).toArray(String[]::new),
                events.stream().map(LogEntry::payload).toArray(byte[][]::new),
                events.stream().map(LogEntry::metadata).toArray(byte[][]::new),
                events.stream().map(LogEntry::hash).toArray(byte[][]::new));
    }
}
