package dev.holdfast.server.views.writer;

import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.log.ProcessorBatch;
import dev.holdfast.server.views.ViewSubscriptions;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.Stream;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.messaging.MetaData;

/** Keeps the open orders, and wakes the agents that have new ones. */
@Singleton
public record OrderHandler(LiveTables tables, ViewSubscriptions subscriptions) {

    @EventHandler
    void on(OrderEvent event, MetaData metadata) {
        ProcessorBatch.beforeCommit("events", PositionedMessage.logged(metadata), events -> {
            tables.project(List.of(), events);
            ProcessorBatch.afterCommit(() -> events.stream()
                    .flatMap(logged -> logged.event() instanceof OrderIssued issued
                            ? Stream.of(issued.node().id())
                            : Stream.empty())
                    .distinct()
                    .forEach(subscriptions.orders()::signal));
        });
    }
}
