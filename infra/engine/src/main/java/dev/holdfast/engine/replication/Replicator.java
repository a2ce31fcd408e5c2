package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.flow.BufferBudget;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * One attachment's data path. It writes to every member and reads from one. It never goes on without a member by itself: it holds
 * what it cannot finish, says why, and finishes it with the members of the next epoch.
 */
public final class Replicator {

    private final BufferBudget budget;
    private final ReplicaGroup group;
    private Jobs jobs;
    private Size size = Size.ZERO;

    /** {@code whenChanged} is run when the {@link #health} may have changed. */
    public Replicator(BufferBudget budget, Runnable whenChanged) {
        this.budget = budget;
        this.group = new ReplicaGroup(whenChanged);
        this.jobs = new Jobs(group, size, budget);
    }

    /**
     * Goes on with a new epoch's exports. Those have fenced the old ones, so whatever is unanswered can be sent again. Returns the damage
     * that earlier epochs have seen.
     *
     * @param members in the order in which they are to be read
     * @param diverged those that must not be read before their resync
     */
    public List<Fault> startEpoch(Size newSize, List<Connection> members, Collection<ReplicaId> diverged) {
        jobs.abort();
        size = newSize;
        jobs = new Jobs(group, size, budget);
        return group.startEpoch(members.stream()
                .map(connection -> group.connect(connection, !diverged.contains(connection.replicaId())))
                .toList());
    }

    public Size size() {
        return size;
    }

    /** The request has to lie within the volume. */
    public void submit(Request request, Completion completion) {
        switch (request.command()) {
            case READ, STATUS -> group.begin(new Read(group, request, false, completion));
            case WRITE, ZERO -> Broadcast.write(group, request, completion);
            case FLUSH -> Broadcast.flush(group, completion::complete);
        }
    }

    public Jobs jobs() {
        return jobs;
    }

    /** Lets that much time pass, which should be no more than a second. */
    public void tick(Duration time) {
        group.tick(time.toMillis());
    }

    public Health health() {
        return group.health();
    }

    /** Ends every request with {@link Result#CLOSED}. */
    public void close() {
        jobs.abort();
        group.close();
    }
}
