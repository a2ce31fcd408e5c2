package dev.holdfast.aggregates.volume.step;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.order.Outcome;

/** A step that is done once its orders are answered. Its operation is stopped if one fails, or if the deadline passes. */
public abstract class OrderStep implements StepRule {
    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (!(outcome instanceof Outcome.Done)) {
            FailureRules.orderFailed(change, operation, order.node(), outcome);
        }
    }

    @Override
    public void overdue(VolumeChange change, Operation operation) {
        Abandonment.timedOut(change, operation);
    }

    @Override
    public boolean isDone(Volume volume, Operation operation) {
        return volume.orders().forward(operation).isEmpty();
    }
}
