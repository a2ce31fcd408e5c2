package dev.holdfast.aggregates.volume.transfer;

import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.commands.event.TransferEvent.ServerChosen;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.volume.Placement;

/**
 * Has the replica that served an export hash the snapshot again, so that damage since the check is recorded. No scrub runs beside an
 * export, so none mends it in between. A clone needs no such step, since its replicas hash their own copies.
 */
public final class SnapshotRecheckStep extends OrderStep {

    @Override
    public void begin(VolumeChange change, Operation operation) {
        Placement server = operation.last(ServerChosen.class).orElseThrow().replica();
        if (SnapshotCheckStep.digestOfServer(change.volume(), operation).isPresent()) {
            SnapshotCheckStep.orderCheck(change, operation, server);
        }
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        ContentDigest before =
                SnapshotCheckStep.digestOfServer(change.volume(), operation).orElseThrow();
        if (!(outcome instanceof Outcome.Checked checked)) {
            super.answered(change, operation, order, outcome);
        } else if (!checked.digest().equals(before.value())) {
            String detail = "The replica on " + order.node()
                    + " was damaged while it was read, so the copy may be wrong. Try again when the volume has been scrubbed.";
            SnapshotCheckStep.copyDiffered(
                    change, operation, change.reason(Reason.Code.SOURCE_DAMAGED, detail), checked.damaged());
        }
    }

    @Override
    public void conclude(VolumeChange change, Operation operation) {
        ExportRules.tidy(change, operation);
    }

    @Override
    public boolean repeatsInNewEpoch() {
        return true;
    }
}
