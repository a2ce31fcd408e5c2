package dev.holdfast.server.log;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.axonframework.messaging.unitofwork.UnitOfWork;
import org.jspecify.annotations.Nullable;

/**
 * The right to append, which one transaction in the whole cluster has at a time.
 *
 * <ol>
 *   <li>Lock the end of the log. If it is not where this server's last batch left it, no remembered state is used before its
 *       newer events have been read.
 *   <li>Decide, in memory.
 *   <li>Insert the events with their positions and hashes, and commit.
 *   <li>Remember the new states, and hand the events to the processors.
 * </ol>
 *
 * So no decision is made on a state that is past, not even one that appends nothing, and aggregates need no locks of their own.
 */
@Singleton
public final class Appender {
    private final LogEnd end;
    private final EventTail tail;
    private final Transactions transactions;
    private final StateCache<AggregateState> states;
    private final EventLog log;

    /** The database's lock would do, but it is free again before memory is up to date. It guards the fields below. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private @Nullable AppendBatch current;
    private LogEnd.@Nullable Link left;
    private long era = 1;

    Appender(LogEnd end, EventTail tail, Transactions transactions, EventLog log, Checkpoints checkpoints) {
        this.log = log;
        this.end = end;
        this.tail = tail;
        this.transactions = transactions;
        this.states = new StateCache<>("rules", AggregateState.class, AggregateState::after, log, checkpoints);
    }

    /** This thread's, if it has one. */
    public Optional<AppendBatch> current() {
        return lock.isHeldByCurrentThread() ? Optional.ofNullable(current) : Optional.empty();
    }

    /** In a transaction of its own. */
    public <T> T take(Function<AppendBatch, T> decisions) {
        if (transactions.isOpen()) {
            throw new IllegalStateException("An append batch has to know when its transaction commits");
        }
        lock.lock();
        try {
            T result = transactions.fetchInTransaction(() -> decide(decisions));
            publish();
            return result;
        } finally {
            release();
        }
    }

    /** In the transaction of a processor's batch, which must have nothing left to do that could wait. */
    public void takeFor(UnitOfWork<?> processorBatch, Runnable decisions) {
        lock.lock();
        processorBatch.onCleanup(unit -> release());
        processorBatch.afterCommit(unit -> publish());
        decide(batch -> {
            decisions.run();
            return true;
        });
    }

    private <T> T decide(Function<AppendBatch, T> decisions) {
        LogEnd.Link start = end.lock();
        if (!start.equals(left)) {
            era++;
            left = start;
        }
        AppendBatch batch = new AppendBatch(start, id -> states.checkedIn(era, id));
        current = batch;
        T result = decisions.apply(batch);
        if (!batch.entries().isEmpty()) {
            log.insert(batch.entries().stream().map(AppendBatch.Entry::stored).toList());
        }
        return result;
    }

    private void publish() {
        AppendBatch batch = requireNonNull(current);
        end.advanceTo(batch.end());
        for (AppendBatch.Entry entry : batch.entries()) {
            states.keep(entry.logged().aggregateId(), entry.after(), era);
            tail.keep(entry.stored(), entry.logged());
        }
        left = batch.end();
        tail.announce(batch.position());
    }

    private void release() {
        current = null;
        lock.unlock();
    }
}
