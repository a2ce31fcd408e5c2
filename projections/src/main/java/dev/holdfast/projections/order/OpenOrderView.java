package dev.holdfast.projections.order;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.Order;
import org.jspecify.annotations.Nullable;

/** An order that its node has yet to answer, and the event that issued it. */
public record OpenOrderView(OrderId id, NodeId nodeId, long position, EventId eventId, Order order) {
    /** Null once the order is closed. */
    public static @Nullable OpenOrderView fold(Logged logged) {
        return logged.event() instanceof OrderIssued issued
                ? new OpenOrderView(
                        issued.orderId(),
                        issued.node().id(),
                        logged.position(),
                        logged.recorded().id(),
                        issued.order())
                : null;
    }
}
