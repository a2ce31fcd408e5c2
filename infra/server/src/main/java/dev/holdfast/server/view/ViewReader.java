package dev.holdfast.server.view;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Reads the views. A read waits until they hold everything that was committed before it arrived. */
@Singleton
public final class ViewReader {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final long POLL_MILLIS = 100;

    private final Views views;
    private final Transactions transactions;
    private final Sequencer sequencer;
    private final Object lock = new Object();
    private long position;

    ViewReader(EntityManager entities, Documents documents, Transactions transactions, Sequencer sequencer) {
        this.views = new Views(entities, documents);
        this.transactions = transactions;
        this.sequencer = sequencer;
    }

    public <T> T read(Function<Views, T> query) {
        await(sequencer.catchUp());
        return peek(query);
    }

    /** Reads what the views hold now, which may be behind the log. */
    public <T> T peek(Function<Views, T> query) {
        return transactions.fetchInTransaction(() -> query.apply(views));
    }

    void reached(long reached) {
        synchronized (lock) {
            position = Math.max(position, reached);
            lock.notifyAll();
        }
    }

    private void await(long wanted) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!waitBriefly(wanted)) {
            // The processor may be on another server, or have been ahead before this one started.
            reached(peek(Views::position));
            if (System.nanoTime() - deadline > 0) {
                throw RefusalCode.UNAVAILABLE
                        .because(
                                "The views are more than " + PATIENCE.toSeconds() + " s behind the log.",
                                "Try again, and see the server's log if it lasts.")
                        .exception();
            }
        }
    }

    private boolean waitBriefly(long wanted) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS);
        synchronized (lock) {
            try {
                while (position < wanted && end - System.nanoTime() > 0) {
                    TimeUnit.NANOSECONDS.timedWait(lock, end - System.nanoTime());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted while waiting for the views", e);
            }
            return position >= wanted;
        }
    }
}
