package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Outcome;

/** What one {@link Step} means to the volume. Ordering, awaiting and giving up is the same for all: see {@link StepProgress}. */
public interface StepRule {
    /** Whether it is safe to take the step now. This is where stale work is stopped before it becomes an order. */
    default boolean admits(Volume volume, Operation operation) {
        return true;
    }

    /** Issues the step's orders. */
    default void begin(VolumeChange change, Operation operation) {}

    /** Takes the answer to one of the step's orders. */
    default void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {}

    /** A node that has one of the step's long orders is unreachable. */
    default void nodeAway(VolumeChange change, Operation operation, NodeRef node) {
        change.stop(operation, new Reason(Reason.Code.TIMED_OUT, node + " is unreachable.", null));
    }

    /** The step's deadline has passed. */
    default void overdue(VolumeChange change, Operation operation) {}

    boolean isDone(Volume volume, Operation operation);

    /** Records what the step achieved, just before it is recorded as finished. */
    default void conclude(VolumeChange change, Operation operation) {}

    /** Whether the step begins again when a new epoch has cancelled its orders. */
    default boolean repeatsInNewEpoch() {
        return false;
    }
}
