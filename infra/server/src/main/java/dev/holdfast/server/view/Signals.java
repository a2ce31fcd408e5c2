package dev.holdfast.server.view;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.server.support.Waiters;
import jakarta.inject.Singleton;

/** Who to wake when a view changes. A signal only saves time: everyone who waits also looks by the clock. */
@Singleton
public final class Signals {
    private final Waiters<OperationId> operations = new Waiters<>();
    private final Waiters<NodeId> orders = new Waiters<>();
    private volatile Runnable planner = () -> {};

    public Waiters<OperationId> operations() {
        return operations;
    }

    public Waiters<NodeId> orders() {
        return orders;
    }

    public void onReplan(Runnable wake) {
        planner = wake;
    }

    void replan() {
        planner.run();
    }
}
