package dev.holdfast.server.view;

import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.peers.Bell;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads the views. A read waits until they hold everything that was committed before it arrived. */
@Singleton
public final class ViewReader {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Views views;
    private final Transactions transactions;
    private final Sequencer sequencer;
    private final Consumer<String> others;
    private final ViewPosition position = new ViewPosition(() -> peek(Views::position));

    ViewReader(EntityManager entities, Documents documents, Transactions transactions, Sequencer sequencer, Bell bell) {
        this.others = bell.on("views", reached -> position.reached(Long.parseLong(reached)));
        this.views = new Views(entities, documents);
        this.transactions = transactions;
        this.sequencer = sequencer;
    }

    public <T> T read(Function<Views, T> query) {
        awaitHead();
        return peek(query);
    }

    /** A position that the views hold, at or after that of every event committed before the call. */
    public long awaitHead() {
        long head = sequencer.catchUp();
        position.await(head, PATIENCE);
        return head;
    }

    /** Reads what the views hold now, which may be behind the log. */
    public <T> T peek(Function<Views, T> query) {
        return transactions.fetchInTransaction(() -> query.apply(views));
    }

    void reached(long reached) {
        position.reached(reached);
        others.accept(Long.toString(reached));
    }
}
