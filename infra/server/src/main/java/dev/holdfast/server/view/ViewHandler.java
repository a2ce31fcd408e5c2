package dev.holdfast.server.view;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.Projector;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.trace.OperationLog;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import java.util.Collections;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.messaging.MetaData;

/** Keeps the views, and wakes whoever waits for them. */
@Singleton
public final class ViewHandler {
    private final Projector projector;
    private final ViewReader reader;
    private final Signals signals;
    private final OperationLog operationLog;

    ViewHandler(
            EntityManager entities,
            Documents documents,
            ViewReader reader,
            Signals signals,
            OperationLog operationLog) {
        this.operationLog = operationLog;
        this.projector = new Projector(entities, documents);
        this.reader = reader;
        this.signals = signals;
    }

    @EventHandler
    void on(Event event, MetaData metadata) {
        Logged logged = PositionedMessage.logged(metadata);
        projector.projectViews(logged);
        AfterBatch.gather("positions", logged.position(), positions -> {
            reader.reached(Collections.max(positions));
            signals.events().signalAll();
        });
        if (event instanceof OperationStarted || event instanceof OperationEnded) {
            AfterBatch.gather("told", logged, all -> all.forEach(operationLog::tell));
        }
        if (event instanceof OperationEnded ended) {
            AfterBatch.gather(
                    "ended", ended.operationId(), operations -> operations.forEach(signals.operations()::signal));
        } else if (event instanceof SettingsChanged) {
            AfterBatch.gather("settings", true, unused -> signals.orders().signalAll());
        } else if (event instanceof NodeOrderEvent) {
            AfterBatch.gather(
                    "node-orders", true, unused -> signals.nodeOrders().signalAll());
        }
        if (event instanceof OperationEnded
                || event instanceof NodeEvent
                || event instanceof HealthChanged
                || logged.aggregateType() == AggregateType.CLUSTER) {
            AfterBatch.gather("planning", true, unused -> signals.replan());
        }
    }
}
