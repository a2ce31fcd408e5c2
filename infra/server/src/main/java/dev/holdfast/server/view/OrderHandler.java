package dev.holdfast.server.view;

import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.Projector;
import dev.holdfast.server.log.PositionedMessage;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.messaging.MetaData;

/** Keeps the open orders, and wakes the agents that have new ones. */
@Singleton
public final class OrderHandler {
    private final Projector projector;
    private final Signals signals;

    OrderHandler(EntityManager entities, Documents documents, Signals signals) {
        this.projector = new Projector(entities, documents);
        this.signals = signals;
    }

    @EventHandler
    void on(OrderEvent event, MetaData metadata) {
        projector.projectOrders(PositionedMessage.logged(metadata));
        if (event instanceof OrderIssued issued) {
            AfterBatch.gather("nodes", issued.node().id(), nodes -> nodes.forEach(signals.orders()::signal));
        }
    }
}
