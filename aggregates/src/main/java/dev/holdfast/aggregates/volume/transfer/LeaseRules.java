package dev.holdfast.aggregates.volume.transfer;

import dev.holdfast.aggregates.volume.operation.StepProgress;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.ReportTransfer;
import dev.holdfast.commands.event.TransferEvent.TransferFinished;
import dev.holdfast.commands.event.TransferEvent.TransferRenewed;
import dev.holdfast.commands.event.TransferEvent.TransferServed;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;

/** The client's part of an import or an export. One that falls silent loses its lease, so nothing stays half made. */
public final class LeaseRules {
    private LeaseRules() {}

    public static Reply report(VolumeChange change, ReportTransfer command) {
        Operation operation = change.active(command.operationId()).orElse(null);
        if (operation != null && operation.last(TransferFinished.class).isEmpty()) {
            if (operation.is(OperationKind.CLONE)
                    || operation.last(TransferServed.class).isEmpty()) {
                throw RefusalCode.NO_TRANSFER.exception(
                        operation.id() + " is no import or export that is ready for its client.",
                        "Wait until the operation shows its transfer.");
            } else if (command.done()) {
                change.lead(operation.id(), new TransferFinished());
            } else if (operation.last(TransferRenewed.class).isEmpty()) {
                change.emit(operation.id(), new TransferRenewed());
            }
        }
        return new Reply.Accepted(command.operationId());
    }

    public static final class AwaitClient implements StepRule {

        @Override
        public void overdue(VolumeChange change, Operation operation) {
            if (operation.last(TransferRenewed.class).isPresent()) {
                StepProgress.begin(change, operation, Step.AWAIT_CLIENT);
            } else {
                change.stop(
                        operation,
                        change.reason(Reason.Code.TIMED_OUT, "Its client neither finished nor renewed its lease."));
            }
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.last(TransferFinished.class).isPresent();
        }
    }
}
