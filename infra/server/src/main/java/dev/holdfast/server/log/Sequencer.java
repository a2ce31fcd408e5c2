package dev.holdfast.server.log;

import dev.holdfast.server.peers.Bell;
import dev.holdfast.server.support.SharedRun;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.axonframework.eventhandling.TrackedEventMessage;
import org.jspecify.annotations.Nullable;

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

    private static final int RECENT = 4096;

    private record Head(long position, boolean pending, List<StoredEvent> sequenced) {}

    private final Sql sql;
    private final Transactions transactions;
    private final Ticker ticker = new Ticker(Duration.ofSeconds(1), "sequencer", this::catchUp);
    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();
    private final AtomicLong announced = new AtomicLong();
    private final Consumer<String> others;
    private final SharedRun<Long> passes = new SharedRun<>(this::pass);
    private final AtomicReferenceArray<@Nullable TrackedEventMessage<?>> recent = new AtomicReferenceArray<>(RECENT);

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
        return passes.get();
    }

    /** One of the last events that this server has sequenced, which spares each processor reading and decoding it. */
    @Nullable
    TrackedEventMessage<?> recent(long position) {
        TrackedEventMessage<?> message = recent.get((int) (position % RECENT));
        return message != null && message.trackingToken().position().orElse(0) == position ? message : null;
    }

    private long pass() {
        Head head = sql.query(
                        "select (select coalesce(max(position), 0) from events), exists(select from events where position is null)",
                        row -> new Head(row.getLong(1), row.getBoolean(2), List.of()))
                .get(0);
        while (head.pending()) {
            head = transactions.fetchInTransaction(this::sequenceBatch);
            head.sequenced().forEach(this::keep);
        }
        if (announce(head.position())) {
            others.accept(Long.toString(head.position()));
        }
        return head.position();
    }

    private void keep(StoredEvent event) {
        try {
            recent.set((int) (event.position() % RECENT), PositionedMessage.of(event));
        } catch (RuntimeException e) {
            // The processors meet the same failure when they read it, and are the ones to report it.
        }
    }

    /** Whether the position was news. */
    private boolean announce(long position) {
        boolean news = announced.getAndAccumulate(position, Math::max) < position;
        if (news) {
            listeners.forEach(Runnable::run);
        }
        return news;
    }

    private Head sequenceBatch() {
        sql.query("select pg_advisory_xact_lock(?)", row -> true, ADVISORY_LOCK);
        List<StoredEvent> rows = sql.query(
                "(select " + StoredEvent.COLUMNS
                        + " from events where position is not null order by position desc limit 1) union all (select "
                        + StoredEvent.COLUMNS + " from events where position is null order by global_index limit "
                        + BATCH + ") order by position, global_index",
                StoredEvent::read);
        long position = 0;
        byte[] hash = new byte[0];
        List<StoredEvent> batch = new ArrayList<>();
        for (StoredEvent row : rows) {
            StoredEvent event = row.position() > 0 ? row : row.following(position, hash);
            position = event.position();
            hash = event.hash();
            if (row.position() == 0) {
                batch.add(event);
            }
        }
        if (!batch.isEmpty()) {
            sql.update(
                    "update events e set position = s.position, hash = s.hash from unnest(?::bigint[], ?::bigint[], ?::bytea[]) s (global_index, position, hash) where e.global_index = s.global_index",
                    batch.stream().mapToLong(StoredEvent::globalIndex).toArray(),
                    batch.stream().mapToLong(StoredEvent::position).toArray(),
                    batch.stream().map(StoredEvent::hash).toArray(byte[][]::new));
        }
        return new Head(position, batch.size() == BATCH, batch);
    }
}
