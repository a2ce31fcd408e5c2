package dev.holdfast.commands.event;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.value.TypeName;
import org.jspecify.annotations.Nullable;

/** An order is open from when it is issued until it is answered or cancelled. */
public sealed interface OrderEvent extends Event {
    OrderId orderId();

    @TypeName("internal.order.issued")
    record OrderIssued(OrderId orderId, NodeRef node, Order order) implements OrderEvent {}

    @TypeName("internal.order.answered")
    record OrderAnswered(
            OrderId orderId, Outcome outcome, @Nullable ReplicaReport replica) implements OrderEvent {}

    /** The node may have carried it out all the same. */
    @TypeName("internal.order.cancelled")
    record OrderCancelled(OrderId orderId) implements OrderEvent {}
}
