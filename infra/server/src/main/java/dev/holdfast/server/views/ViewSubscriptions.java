package dev.holdfast.server.views;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.server.peers.Notifier;
import dev.holdfast.server.support.Waiters;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Who to wake when a view changes. A signal only saves time: everyone who waits also looks by the clock. */
@Singleton
public final class ViewSubscriptions {
    private final Waiters<OperationId> operations = new Waiters<>();
    private final Waiters<NodeId> orders = new Waiters<>();
    private final Waiters<Boolean> events = new Waiters<>();
    private final Waiters<NodeId> nodeOrders = new Waiters<>();
    private final List<Runnable> planners = new CopyOnWriteArrayList<>();

    private final Consumer<String> otherPlanners;

    ViewSubscriptions(Notifier notifier) {
        operations.share(listener -> notifier.on("ended", listener), OperationId::new);
        orders.share(listener -> notifier.on("orders", listener), NodeId::new);
        nodeOrders.share(listener -> notifier.on("node-orders", listener), NodeId::new);
        events.share(listener -> notifier.on("events", listener), Boolean::valueOf);
        otherPlanners = notifier.on("replan", unused -> planners.forEach(Runnable::run));
    }

    public Waiters<OperationId> operations() {
        return operations;
    }

    public Waiters<NodeId> orders() {
        return orders;
    }

    public Waiters<NodeId> nodeOrders() {
        return nodeOrders;
    }

    /** Its one key is {@code true}. */
    public Waiters<Boolean> events() {
        return events;
    }

    public void onReplan(Runnable wake) {
        planners.add(wake);
    }

    public void replan() {
        otherPlanners.accept("");
        planners.forEach(Runnable::run);
    }
}
