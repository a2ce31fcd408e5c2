package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.volume.Placement;

/** A step of a repair that is one order. The repair is abandoned if that order fails or its deadline passes. */
abstract class RepairStep extends OrderStep {
    /** A repair is good for one epoch. */
    @Override
    public boolean admits(Volume volume, Operation operation) {
        return operation.epoch().equals(volume.epoch());
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (outcome instanceof Outcome.Copied copied) {
            Placement subject = operation.subject();
            change.emit(new ReplicaEvent.ReplicaCopied(
                    subject.replicaId(), subject.node(), copied.comparedBytes(), copied.copiedBytes()));
            ScrubRules.dispute(change, change.volume().scrubbing().disputes().ranges(), copied.disputed());
        } else if (!(outcome instanceof Outcome.Done)) {
            failed(change, operation, order, outcome);
        }
    }

    protected void failed(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        FailureRules.orderFailed(change, operation, order.node(), outcome);
    }
}
