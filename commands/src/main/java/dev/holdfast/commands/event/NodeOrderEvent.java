package dev.holdfast.commands.event;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.value.TypeName;

/** A {@link NodeOrder} is open from when it is issued until it is answered or cancelled. */
public sealed interface NodeOrderEvent extends Event {
    OrderId orderId();

    @TypeName("internal.node-order.issued")
    record NodeOrderIssued(OrderId orderId, NodeRef node, NodeOrder order) implements NodeOrderEvent {}

    @TypeName("internal.node-order.answered")
    record NodeOrderAnswered(OrderId orderId, NodeRef node, NodeOutcome outcome) implements NodeOrderEvent {}

    /** The node may have carried it out all the same. */
    @TypeName("internal.node-order.cancelled")
    record NodeOrderCancelled(OrderId orderId) implements NodeOrderEvent {}
}
