package dev.holdfast.server.log;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The statements that find the end of the log, and add to it. */
@Singleton
final class LogEnd {
    private static final int BATCH = 1000;
    private static final long ADVISORY_LOCK = 0x486f6c6466617374L;
    private static final String LOOK = """
            select position, coalesce(hash, ''), exists(select from events where position is null), %s from (values (0)) one
            left join (select position, hash from events where position is not null order by position desc limit 1) last on true""".formatted(KnownEnd.IN_LOG);

    /** The last event's position, and its hash in hexadecimal. */
    record Link(long position, String hash) {
        Link(long position, byte[] hash) {
            this(position, HexFormat.of().formatHex(hash));
        }

        static Link of(StoredEvent last) {
            return new Link(last.position(), last.hash());
        }

        StoredEvent next(StoredEvent event) {
            return event.following(position, HexFormat.of().parseHex(hash));
        }
    }

    /** {@code pending} is whether there are events without a position, and {@code whole} whether the {@link KnownEnd} is there. */
    record Seen(Link link, boolean pending, boolean whole) {}

    private final Sql sql;
    private final KnownEnd known;
    private final Tail tail;

    LogEnd(Sql sql, KnownEnd known, Tail tail) {
        this.known = known;
        this.tail = tail;
        this.sql = sql;
    }

    Seen look() {
        long heard = tail.head();
        KnownEnd.Check check = known.check();
        return sql.query(LOOK, row -> seen(row, heard), check.position(), check.hash())
                .get(0);
    }

    /** Locks the end until the caller's transaction is over, and gives a position to each event that lacks one. */
    Link lock() {
        long heard = tail.head();
        KnownEnd.Check check = known.check();
        // Two statements, so that the second sees what the lock's last holder has committed.
        Seen seen = sql.queryAfter(
                        "select pg_advisory_xact_lock(" + ADVISORY_LOCK + ")",
                        LOOK,
                        row -> seen(row, heard),
                        check.position(),
                        check.hash())
                .get(0);
        if (!seen.whole()) {
            throw lost().exception();
        }
        known.advanceTo(seen.link());
        Link link = seen.link();
        for (boolean more = seen.pending(); more; ) {
            List<StoredEvent> batch = new ArrayList<>();
            for (StoredEvent row : sql.query(
                    "select " + StoredEvent.COLUMNS + " from events where position is null order by global_index limit "
                            + BATCH,
                    StoredEvent::read)) {
                batch.add(link.next(row));
                link = Link.of(batch.get(batch.size() - 1));
            }
            sql.update(
                    "update events e set position = s.position, hash = s.hash from unnest(?::bigint[], ?::bigint[], ?::bytea[]) s (global_index, position, hash) where e.global_index = s.global_index",
                    batch.stream().mapToLong(StoredEvent::globalIndex).toArray(),
                    batch.stream().mapToLong(StoredEvent::position).toArray(),
                    batch.stream().map(StoredEvent::hash).toArray(byte[][]::new));
            more = batch.size() == BATCH;
        }
        return link;
    }

    static Refusal lost() {
        return RefusalCode.UNAVAILABLE.because(
                "The log has lost its end.", "The server is stopping. Start it, and run 'holdfast recover'.");
    }

    /** Under the lock. */
    void append(List<StoredEvent> events) {
        sql.update(
                """
                insert into events (position, id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata, hash)
                select a, b, c, d, e, 'epoch'::timestamptz + f * interval '1 millisecond', g, h, i, j, k
                from unnest(?::bigint[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::bytea[], ?::bytea[], ?::bytea[])
                    new (a, b, c, d, e, f, g, h, i, j, k)""",
                events.stream().mapToLong(StoredEvent::position).toArray(),
                events.stream().map(StoredEvent::id).toArray(String[]::new),
                events.stream().map(StoredEvent::aggregateType).toArray(String[]::new),
                events.stream().map(StoredEvent::aggregateId).toArray(String[]::new),
                events.stream().mapToLong(StoredEvent::sequence).toArray(),
                events.stream().mapToLong(event -> event.time().toEpochMilli()).toArray(),
                events.stream().map(StoredEvent::type).toArray(String[]::new),
                events.stream().map(StoredEvent::revision).toArray(String[]::new),
                events.stream().map(StoredEvent::payload).toArray(byte[][]::new),
                events.stream().map(StoredEvent::metadata).toArray(byte[][]::new),
                events.stream().map(StoredEvent::hash).toArray(byte[][]::new));
    }

    /** Of a position that another server has announced, no hash is known. */
    private static Seen seen(ResultSet row, long heard) throws SQLException {
        Link link = new Link(row.getLong(1), row.getBytes(2));
        return new Seen(link, row.getBoolean(3), row.getBoolean(4) && link.position() >= heard);
    }
}
