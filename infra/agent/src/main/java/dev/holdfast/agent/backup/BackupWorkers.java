package dev.holdfast.agent.backup;

import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.agent.BackupProtocol;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TargetName;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Runs the tasks on backup targets in processes of their own, at a low priority. So neither a slow target nor its buffers can hold up the
 * engine or the agent, and an order that is given up ends at once.
 */
public final class BackupWorkers {
    /** For each target, so that a slow one holds up no other. Restores have places of their own, since someone waits for them. */
    private static final int PLACES = 2;

    private static final int MOST_DEATHS = 3;
    private static final Duration IDLE_LIFE = Duration.ofMinutes(2);

    private final AgentClient server;
    private final boolean privateLink;
    private final CopyTracker copies;
    private final Map<Lane, Semaphore> places = new ConcurrentHashMap<>();
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();

    private record Idle(Worker worker, long sinceNanos) {}

    private record Lane(TargetName target, boolean restores) {}

    /** @param privateLink whether nobody can read what the server sends */
    public BackupWorkers(AgentClient server, boolean privateLink, CopyTracker copies) {
        this.server = server;
        this.privateLink = privateLink;
        this.copies = copies;
    }

    /** The handler, but for a target's own orders, which touch nothing on this node. */
    public Step.Handler before(Step.Handler handler) {
        return delivery -> {
            Order order = delivery.order();
            if (order instanceof Order.CleanUpTarget cleanUp) {
                return background(delivery, new Task.CleanUp(cleanUp.volumeId(), cleanUp.delete()));
            }
            return order instanceof Order.ReadBackup read
                    ? background(delivery, new Task.Verify(new BackupRef(read.volumeId(), read.backupId())))
                    : handler.begin(delivery);
        };
    }

    public Step background(Delivery delivery, Task task) {
        return new Step.Background(wanted -> run(delivery, task, wanted));
    }

    public Outcome run(Delivery delivery, Task task, BooleanSupplier wanted) throws IOException, OrderFailedException {
        if (!privateLink) {
            throw new OrderFailedException(
                    "It reaches the server over plain HTTP, so it does not ask for the target's secrets. Give its agent an https URL.");
        }
        Order.WithTarget order = (Order.WithTarget) delivery.order();
        Semaphore lane = places.computeIfAbsent(
                new Lane(order.target(), task instanceof Task.Restore), unused -> new Semaphore(PLACES, true));
        lane.acquireUninterruptibly();
        try {
            for (int deaths = 1; ; deaths++) {
                requireWanted(wanted);
                Task.Assignment assignment = new Task.Assignment(accessFor(delivery), task);
                Idle warm = idle.poll();
                Worker worker = warm == null ? new Worker() : warm.worker();
                Outcome outcome = worker.run(
                                assignment, wanted, (done, whole) -> copies.measure(order.operationId(), done, whole))
                        .orElse(null);
                if (outcome != null && !(outcome instanceof Outcome.Failed)) {
                    keepWarm(worker);
                    return outcome;
                }
                worker.stop();
                requireWanted(wanted);
                if (outcome instanceof Outcome.Failed failed) {
                    throw new OrderFailedException(failed);
                } else if (deaths == MOST_DEATHS) {
                    throw new OrderFailedException(
                            "Its backup worker died " + deaths + " times. " + worker.lastWords());
                }
            }
        } finally {
            copies.forget(order.operationId());
            lane.release();
        }
    }

    private BackupProtocol.Access accessFor(Delivery delivery) throws OrderFailedException {
        try {
            return server.access(new BackupProtocol.Ask(delivery.id()));
        } catch (ProblemException e) {
            e.rethrowUnless(RefusalCode.TARGET_NOT_FOUND, RefusalCode.TARGET_FAILED);
            throw new OrderFailedException(FailureCode.TARGET_FAILED, Log.describe(e));
        }
    }

    /** A new worker spends seconds on loading and compiling, and schedules start many backups at once. */
    private void keepWarm(Worker worker) {
        Idle entry = new Idle(worker, System.nanoTime());
        idle.push(entry);
        Threads.after(IDLE_LIFE, () -> {
            if (idle.remove(entry)) {
                worker.stop();
            }
        });
    }

    private static void requireWanted(BooleanSupplier wanted) throws IOException {
        if (!wanted.getAsBoolean()) {
            throw new IOException("The order is no longer open.");
        }
    }
}
