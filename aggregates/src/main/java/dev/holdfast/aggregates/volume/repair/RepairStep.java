package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.commands.event.ReplicaEvent.RejoinRuledOut;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Outcome;

/** A step of a repair that is one order. The repair is abandoned if that order fails or its deadline passes. */
abstract class RepairStep extends OrderStep {
    /** A repair is good for one epoch. */
    @Override
    public boolean admits(Volume volume, Operation operation) {
        return operation.epoch().equals(volume.epoch());
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (!(outcome instanceof Outcome.Done)) {
            failed(change, operation, order, outcome);
        }
    }

    /** Trouble that may pass, as when the replica's server is still out of reach, leaves room for another rejoin. */
    static void failed(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (operation.is(OperationKind.REJOIN)
                && outcome instanceof Outcome.Failed failed
                && failed.code() != FailureCode.ERROR) {
            change.emit(new RejoinRuledOut(operation.subject().replicaId()));
        }
        FailureRules.orderFailed(change, operation, order.node(), outcome);
    }
}
