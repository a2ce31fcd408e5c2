package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Outcome;

/** A step of a repair that is one order. The repair is abandoned if that order fails or its deadline passes. */
abstract class RepairStep implements StepRule {
    private final OperationKind kind;

    RepairStep(OperationKind kind) {
        this.kind = kind;
    }

    abstract boolean isReady(Volume volume, Operation operation);

    @Override
    public final boolean admits(Volume volume, Operation operation) {
        return operation.is(kind)
                && operation.isActive()
                && operation.epoch().equals(volume.epoch())
                && isReady(volume, operation);
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (!(outcome instanceof Outcome.Done)) {
            Abandonment.failed(change, operation, order.node(), outcome);
        }
    }

    @Override
    public final void overdue(VolumeChange change, Operation operation) {
        Abandonment.timedOut(change, operation);
    }

    @Override
    public final boolean isDone(Volume volume, Operation operation) {
        return volume.orders().forward(operation).isEmpty();
    }
}
