package dev.holdfast.aggregates.cluster.operation;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import java.util.List;
import java.util.Map;

/**
 * What the steps of one kind of operation mean to the cluster: the orders that each gives, and how the answers are judged.
 * The order of the steps is the saga's. A saga decides on a view that may lag, so {@link #begin} and {@link #finish} check
 * with {@link ClusterChange#require} whatever their safety rests on.
 */
public interface StepRules {
    interface Undoing {
        void undo(ClusterChange change, ClusterOperation operation, Reason reason);
    }

    /** Whether the step under way may end. {@code up} has the members that are up as far as the views know. */
    default boolean isDone(ClusterState state, ClusterOperation operation, List<NodeId> up) {
        return true;
    }

    /** Records what the step achieved. It may end the operation, or abandon it. */
    void conclude(ClusterChange change, ClusterOperation operation);

    void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up);

    default void finish(ClusterChange change, ClusterOperation operation) {
        change.conclude(operation.id());
    }

    /** A rule for each undoing that the operation's flow names. */
    default Map<Undo, Undoing> undoings() {
        return Map.of();
    }

    default void undoAll(ClusterChange change, ClusterOperation operation, Reason reason) {
        change.flows()
                .undoAtOnce(operation.kind())
                .forEach(undo -> requireNonNull(undoings().get(undo)).undo(change, operation, reason));
    }
}
