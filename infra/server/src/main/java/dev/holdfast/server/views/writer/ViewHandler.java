package dev.holdfast.server.views.writer;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.TargetEvent;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.log.ProcessorBatch;
import dev.holdfast.server.views.RecentOperations;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.ViewSubscriptions;
import dev.holdfast.server.views.trace.OperationLog;
import jakarta.inject.Singleton;
import java.util.List;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.EventMessageHandler;

/** Keeps the views, and wakes whoever waits for them. */
@Singleton
public record ViewHandler(
        LiveTables tables,
        ViewReader reader,
        RecentOperations recent,
        ViewSubscriptions subscriptions,
        OperationLog operationLog)
        implements EventMessageHandler {

    @Override
    public Object handle(EventMessage<?> message) {
        ProcessorBatch.beforeCommit("events", PositionedMessage.logged(message.getMetaData()), events -> {
            List<Object> changed = tables.project(events, List.of());
            ProcessorBatch.afterCommit(() -> {
                recent.saw(changed);
                tell(events);
            });
        });
        return true;
    }

    private void tell(List<Logged> events) {
        reader.reached(events.get(events.size() - 1).position());
        subscriptions.events().signalAll();
        for (Logged logged : events) {
            if (logged.event() instanceof OperationEnded ended) {
                subscriptions.operations().signal(ended.operationId());
            }
        }
        if (events.stream().anyMatch(logged -> logged.event() instanceof SettingsChanged)) {
            subscriptions.orders().signalAll();
        }
        if (events.stream().anyMatch(logged -> logged.event() instanceof NodeOrderEvent)) {
            subscriptions.nodeOrders().signalAll();
        }
        if (events.stream().anyMatch(ViewHandler::mayChangePlans)) {
            subscriptions.replan();
        }
        events.stream()
                .filter(logged ->
                        logged.event() instanceof OperationStarted || logged.event() instanceof OperationEnded)
                .forEach(operationLog::tell);
    }

    /** The planners also look every second, which will do for the commonest events, those of a create or a new label. */
    private static boolean mayChangePlans(Logged logged) {
        Event event = logged.event();
        return (event instanceof OperationEnded ended
                        && ended.kind() != OperationKind.CREATE
                        && ended.kind() != OperationKind.UPDATE)
                || (event instanceof NodeEvent && !(event instanceof NodeEvent.SpaceReserved))
                || (event instanceof HealthChanged changed && changed.from() != Health.UNKNOWN)
                || logged.aggregateType() == AggregateType.CLUSTER
                || event instanceof TargetEvent;
    }
}
