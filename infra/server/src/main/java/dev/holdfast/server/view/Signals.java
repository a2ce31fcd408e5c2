package dev.holdfast.server.view;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.server.support.Waiters;
import jakarta.inject.Singleton;
import java.util.List;

/** Who to wake when a view changes. A signal only saves time: everyone who waits also looks by the clock. */
@Singleton
public final class Signals {
    private final Waiters<OperationId> operations = new Waiters<>();
    private final Waiters<NodeId> orders = new Waiters<>();
    private final Waiters<Boolean> events = new Waiters<>();
    private final Waiters<NodeId> nodeOrders = new Waiters<>();
    private final List<Runnable> planners = new java.util.concurrent.CopyOnWriteArrayList<>();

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

    void replan() {
        planners.forEach(Runnable::run);
    }
}
