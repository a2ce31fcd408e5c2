package dev.holdfast.aggregates.node;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeEvent.CordonChanged;
import dev.holdfast.commands.event.NodeEvent.DrainStarted;
import dev.holdfast.commands.event.NodeEvent.NodeRetired;
import dev.holdfast.commands.event.NodeEvent.ZoneAssigned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Tag;
import org.jspecify.annotations.Nullable;

/**
 * What operators have decided about a node.
 *
 * @param zone what takes the place of the agent's zone
 */
public record NodeStanding(
        boolean cordoned, @Nullable Tag zone, @Nullable Drain drain, boolean retired) {
    public static final NodeStanding OPEN = new NodeStanding(false, null, null, false);

    /** A running drain, with the event that started it. */
    public record Drain(DrainStarted started, EventId eventId, Actor initiatedBy) {
        public Origin origin(Actor actor) {
            return new Origin(actor, initiatedBy, started.drainId(), eventId);
        }
    }

    public NodeStanding on(Recorded recorded) {
        Event event = recorded.event();
        Drain next = event instanceof OperationEnded ended && ended.kind() == OperationKind.DRAIN ? null : drain;
        return new NodeStanding(
                event instanceof CordonChanged changed ? changed.cordoned() : cordoned,
                event instanceof ZoneAssigned assigned ? assigned.zone() : zone,
                event instanceof DrainStarted started
                        ? new Drain(started, recorded.id(), recorded.origin().initiatedBy())
                        : next,
                retired || event instanceof NodeRetired);
    }
}
