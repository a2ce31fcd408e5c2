package dev.holdfast.server.views.writer;

import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.projections.store.BatchProjector;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.server.log.Batch;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.views.Signals;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.Stream;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.messaging.MetaData;

/** Keeps the open orders, and wakes the agents that have new ones. */
@Singleton
public final class OrderHandler {
    private final BatchProjector projector;
    private final Signals signals;

    OrderHandler(LiveTables tables, Documents documents, Signals signals) {
        this.projector = new BatchProjector(tables, documents);
        this.signals = signals;
    }

    @EventHandler
    void on(OrderEvent event, MetaData metadata) {
        Batch.beforeCommit("events", PositionedMessage.logged(metadata), events -> {
            projector.project(List.of(), events);
            Batch.afterCommit(() -> events.stream()
                    .flatMap(logged -> logged.event() instanceof OrderIssued issued
                            ? Stream.of(issued.node().id())
                            : Stream.empty())
                    .distinct()
                    .forEach(signals.orders()::signal));
        });
    }
}
