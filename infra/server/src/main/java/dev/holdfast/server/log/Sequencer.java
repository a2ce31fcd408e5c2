package dev.holdfast.server.log;

import dev.holdfast.server.peers.Bell;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Gives each committed event its gapless position and its link in the hash chain.
 *
 * <p>Insertion order will not do: transactions commit in another order than they insert, so a reader that pages by it
 * skips events. The sequencer sees only what is committed, and one sequencer at a time holds the lock.
 */
@Singleton
public final class Sequencer {
    private static final int BATCH = 1000;
    private static final long ADVISORY_LOCK = 0x486f6c6466617374L;

    private record Head(long position, boolean pending) {}

    private final Sql sql;
    private final Transactions transactions;
    private final Ticker ticker = new Ticker(Duration.ofSeconds(1), "sequencer", this::catchUp);
    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();
    private final AtomicLong announced = new AtomicLong();
    private final Consumer<String> others;

    Sequencer(Sql sql, Transactions transactions, Bell bell) {
        this.others = bell.on("log", position -> announce(Long.parseLong(position)));
        this.sql = sql;
        this.transactions = transactions;
    }

    public Ticker start() {
        return ticker.start();
    }

    public void wake() {
        ticker.wake();
    }

    /** The last position that this server knows of. */
    long head() {
        return announced.get();
    }

    void listen(Runnable listener) {
        listeners.add(listener);
    }

    void unlisten(Runnable listener) {
        listeners.remove(listener);
    }

    /** Returns a position at or after that of every event committed before the call. */
    public long catchUp() {
        Head head = sql.query(
                        "select (select coalesce(max(position), 0) from events), exists(select from events where position is null)",
                        row -> new Head(row.getLong(1), row.getBoolean(2)))
                .get(0);
        while (head.pending()) {
            head = sequence();
        }
        if (announce(head.position())) {
            others.accept(Long.toString(head.position()));
        }
        return head.position();
    }

    /** Whether the position was news. */
    private boolean announce(long position) {
        boolean news = announced.getAndAccumulate(position, Math::max) < position;
        if (news) {
            listeners.forEach(Runnable::run);
        }
        return news;
    }

    private synchronized Head sequence() {
        return transactions.fetchInTransaction(this::sequenceBatch);
    }

    private Head sequenceBatch() {
        sql.query("select pg_advisory_xact_lock(?)", row -> true, ADVISORY_LOCK);
        Optional<StoredEvent> last = sql
                .query(
                        "select " + StoredEvent.COLUMNS
                                + " from events where position is not null order by position desc limit 1",
                        StoredEvent::read)
                .stream()
                .findFirst();
        List<StoredEvent> batch = sql.query(
                "select " + StoredEvent.COLUMNS + " from events where position is null order by global_index limit "
                        + BATCH,
                StoredEvent::read);
        long position = last.map(StoredEvent::position).orElse(0L);
        byte[] hash = last.map(StoredEvent::hash).orElse(new byte[0]);
        long[] indexes = new long[batch.size()];
        long[] positions = new long[batch.size()];
        byte[][] hashes = new byte[batch.size()][];
        for (int i = 0; i < batch.size(); i++) {
            position++;
            hash = batch.get(i).chain(hash, position);
            indexes[i] = batch.get(i).globalIndex();
            positions[i] = position;
            hashes[i] = hash;
        }
        if (!batch.isEmpty()) {
            sql.update(
                    "update events e set position = s.position, hash = s.hash from unnest(?::bigint[], ?::bigint[], ?::bytea[]) s (global_index, position, hash)"
                            + " where e.global_index = s.global_index",
                    indexes,
                    positions,
                    hashes);
        }
        return new Head(position, batch.size() == BATCH);
    }
}
