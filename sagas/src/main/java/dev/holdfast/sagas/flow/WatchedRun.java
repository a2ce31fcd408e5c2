package dev.holdfast.sagas.flow;

import dev.holdfast.commands.operation.Step;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation of a node or of the cluster, as the views show it now. Its steps wait on many aggregates at once, or on a
 * node's silence, so no one event ends them. The methods without a result propose something to the aggregate.
 */
public interface WatchedRun {
    /** Absent before the first step, and before the first of the undoing. */
    @Nullable
    Step step();

    boolean undoing();

    boolean isOverdue(Duration timeout);

    /** Without a step, the operation is over. */
    void advance(@Nullable Step next);

    void waitOn(List<String> obstacles);

    void giveUp(String detail);
}
