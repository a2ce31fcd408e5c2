package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The orders that nodes have yet to answer. Clean-up that an absent node owes stays here after its operation has ended. */
public record OpenOrders(Map<OrderId, Open> byId) {
    static final OpenOrders NONE = new OpenOrders(Map.of());

    /** An order, with the event that issued it and that event's origin. */
    public record Open(OrderId id, NodeRef node, Order order, EventId issuedBy, Origin origin) {
        public boolean belongsTo(OperationId operation) {
            return operation.equals(origin.operationId());
        }
    }

    public List<Open> all() {
        return List.copyOf(byId.values());
    }

    public Optional<Open> find(OrderId id) {
        return Optional.ofNullable(byId.get(id));
    }

    public <T extends Order> List<T> of(Class<T> type) {
        return byId.values().stream()
                .map(Open::order)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    public boolean has(Class<? extends Order.OnReplica> type, ReplicaId replica) {
        return of(type).stream().anyMatch(order -> order.replicaId().equals(replica));
    }

    public boolean awaits(Operation operation, Class<? extends Order> type) {
        return byId.values().stream().anyMatch(open -> open.belongsTo(operation.id()) && type.isInstance(open.order()));
    }

    /** The operation's orders, but for its clean-up, which no step waits for. */
    public List<Open> forward(Operation operation) {
        return byId.values().stream()
                .filter(open -> open.belongsTo(operation.id()) && !(open.order() instanceof Order.ByIdentity))
                .toList();
    }

    OpenOrders on(Recorded recorded) {
        if (recorded.event() instanceof OrderIssued issued) {
            Open open = new Open(issued.orderId(), issued.node(), issued.order(), recorded.id(), recorded.origin());
            return new OpenOrders(Immutables.with(byId, open.id(), open));
        }
        return recorded.event() instanceof OrderEvent closed
                ? new OpenOrders(Immutables.without(byId, closed.orderId()))
                : this;
    }
}
