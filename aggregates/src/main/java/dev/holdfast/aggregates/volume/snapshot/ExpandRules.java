package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.RepairRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ExpansionEvent.ExpansionRequested;
import dev.holdfast.commands.event.ExpansionEvent.ExpansionStarted;
import dev.holdfast.commands.event.ExpansionEvent.ExpansionWithdrawn;
import dev.holdfast.commands.event.ExpansionEvent.VolumeExpanded;
import dev.holdfast.commands.event.SpaceEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import java.util.List;

/** Making a volume larger. Until every replica is prepared, it can stop and leave nothing changed but the requested size. */
public final class ExpandRules {
    private ExpandRules() {}

    public static Reply expand(VolumeChange change, Size given) {
        Volume volume = change.volume();
        Size size = volume.present().spec().withSize(given).size();
        Operation running = volume.operations().ofKind(OperationKind.EXPAND).orElse(null);
        if (volume.size().exceeds(size)) {
            throw RefusalCode.CANNOT_SHRINK.exception(
                    volume.name() + " has " + volume.size().bytes() + " bytes, and cannot shrink to " + size.bytes()
                            + ".",
                    "Ask for more than " + volume.size() + ", or for just that to withdraw an expansion.");
        } else if (running != null && targetOf(running).equals(size)) {
            return new Reply.Accepted(running.id());
        } else if (size.equals(volume.size())) {
            return withdraw(change);
        }
        LayoutRules.requireUsable(volume, OperationKind.EXPAND);
        OperationId id = change.start(OperationKind.EXPAND);
        change.lead(new ExpansionRequested(size));
        RepairRules.overtake(change, OperationKind.EXPAND);
        return new Reply.Accepted(id);
    }

    private static Reply withdraw(VolumeChange change) {
        OperationId id = change.start(OperationKind.UPDATE);
        if (change.volume().layout().requestedSizeBytes() != null) {
            change.lead(new ExpansionWithdrawn());
            Abandonment.stopAll(change, operation -> operation.is(OperationKind.EXPAND), change.overtaken());
        }
        change.succeed(id);
        return new Reply.Accepted(id);
    }

    static void start(VolumeChange change, Operation operation) {
        Size size = targetOf(operation);
        List<SpaceEvent.Need> needs = SpaceRules.needs(change.volume(), size, Outcome.Usage::snapshotBytes);
        change.emit(new ExpansionStarted(
                size, needs.stream().map(SpaceEvent.Need::replica).toList(), needs));
    }

    /** A replica's leave to grow can stay, as no order names that size unless it is decided after all. */
    public static void cancel(VolumeChange change, Operation operation, Reason reason) {
        if (reason.code() == Reason.Code.CANCELLED) {
            change.emit(operation.id(), new ExpansionWithdrawn());
        }
    }

    private static Size targetOf(Operation operation) {
        return operation.fact(ExpansionRequested.class).sizeBytes();
    }

    public static final class Prepare extends EachReplicaStep {

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            return new Order.PrepareExpansion(
                    volume.id(), volume.epoch(), replica, volume.shape(), targetOf(operation));
        }

        /** An attach that is under way keeps the size that its frontend was started with, so it ends first. */
        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return volume.isSettled() && super.isDone(volume, operation);
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            Size before = change.volume().size();
            change.lead(new VolumeExpanded(before, targetOf(operation)));
            ReconfigureRules.reconfigure(change);
        }
    }
}
