package dev.holdfast.server.log;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Finds and locks the end of the log, and remembers the last committed event that this server has seen. A database that fails
 * over to a standby, or is restored, may have lost that event, and with it what the server's memory rests on. So each append and
 * each processor's batch checks that the log still has it.
 */
@Singleton
public final class LogEnd {
    private static final int BATCH = 1000;
    private static final long ADVISORY_LOCK = 0x486f6c6466617374L;

    /** A condition in SQL, whose two parameters are a link's position and hash. The hash vouches for all events before. */
    public static final String IN_LOG = "coalesce((select hash from events where position = ?), '') = decode(?, 'hex')";

    private static final String LOOK = """
            select position, coalesce(hash, ''), exists(select from events where position is null), %s from (values (0)) one
            left join (select position, hash from events where position is not null order by position desc limit 1) last on true""".formatted(IN_LOG);

    /** The last event's position, and its hash in hexadecimal. */
    public record Link(long position, String hash) {
        Link(long position, byte[] hash) {
            this(position, HexFormat.of().formatHex(hash));
        }

        static Link of(LogEntry last) {
            return new Link(last.position(), last.hash());
        }

        LogEntry next(LogEntry event) {
            return EventRows.chained(event, position, HexFormat.of().parseHex(hash));
        }
    }

    /** {@code pending} is whether there are events without a position, and {@code whole} whether the last seen one is there. */
    record Seen(Link link, boolean pending, boolean whole) {}

    private final Sql sql;
    private final EventTail tail;
    private final AtomicReference<Link> lastSeen = new AtomicReference<>(new Link(0, ""));

    LogEnd(Sql sql, EventTail tail) {
        this.tail = tail;
        this.sql = sql;
    }

    public Link lastSeen() {
        return requireNonNull(lastSeen.get());
    }

    /** For a committed link, of a log that has just passed the check. */
    void advanceTo(Link committed) {
        lastSeen.accumulateAndGet(committed, (old, next) -> next.position() > old.position() ? next : old);
    }

    Seen look() {
        long heard = tail.head();
        Link check = lastSeen();
        return sql.query(LOOK, row -> seen(row, heard), check.position(), check.hash())
                .get(0);
    }

    /** Locks the end until the caller's transaction is over, and gives a position to each event that lacks one. */
    Link lock() {
        long heard = tail.head();
        Link check = lastSeen();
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
        advanceTo(seen.link());
        Link link = seen.link();
        for (boolean more = seen.pending(); more; ) {
            List<LogEntry> batch = new ArrayList<>();
            for (LogEntry row : sql.query(
                    "select " + EventRows.COLUMNS + " from events where position is null order by global_index limit "
                            + BATCH,
                    EventRows::read)) {
                batch.add(link.next(row));
                link = Link.of(batch.get(batch.size() - 1));
            }
            sql.update(
                    "update events e set position = s.position, hash = s.hash from unnest(?::text[], ?::bigint[], ?::bytea[]) s (id, position, hash) where e.id = s.id",
                    batch.stream().map(LogEntry::id).toArray(String[]::new),
                    batch.stream().mapToLong(LogEntry::position).toArray(),
                    batch.stream().map(LogEntry::hash).toArray(byte[][]::new));
            more = batch.size() == BATCH;
        }
        return link;
    }

    static Refusal lost() {
        return RefusalCode.UNAVAILABLE.because(
                "The log has lost its end.", "The server is stopping. Start it, and run 'holdfast recover'.");
    }

    /** Of a position that another server has announced, no hash is known. */
    private static Seen seen(ResultSet row, long heard) throws SQLException {
        Link link = new Link(row.getLong(1), row.getBytes(2));
        return new Seen(link, row.getBoolean(3), row.getBoolean(4) && link.position() >= heard);
    }
}
