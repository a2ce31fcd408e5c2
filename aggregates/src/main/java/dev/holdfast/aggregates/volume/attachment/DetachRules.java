package dev.holdfast.aggregates.volume.attachment;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Engine;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Order.WithdrawExport;
import dev.holdfast.commands.refusal.RefusalCode;

/**
 * Ending an attachment. The volume is detached only once its engine is known to be fenced: its node has stopped it, or
 * a replica has shut it out. Either will do, so no one dead node can hold a detach up. If too few replicas
 * answer to close its permit, the volume is faulted, and no other engine runs before more have shut this one out.
 */
public final class DetachRules {
    private DetachRules() {}

    public static Reply detach(VolumeChange change, DetachVolume command) {
        Volume volume = change.volume();
        AttachmentId meant = command.attachmentId();
        Attachment attachment = volume.clientAttachment()
                .filter(current -> meant == null || meant.equals(current.id()))
                .orElse(null);
        if (attachment != null && attachment.isEnding()) {
            return new Reply.Accepted(volume.operations()
                    .ofKind(OperationKind.DETACH)
                    .orElseThrow()
                    .id());
        }
        OperationId id = change.start(OperationKind.DETACH);
        if (attachment == null) {
            change.succeed(id);
        } else {
            change.lead(new DetachRequested(attachment.id(), attachment.node(), null));
            Conflicts.overtake(change, OperationKind.DETACH, id);
        }
        return new Reply.Accepted(id);
    }

    public static void requireNoClient(Volume volume) {
        volume.clientAttachment().filter(attachment -> !attachment.isEnding()).ifPresent(attachment -> {
            throw RefusalCode.VOLUME_ATTACHED.exception(
                    volume.name() + " is attached to " + attachment.node() + ".", "Detach it first.");
        });
    }

    /** Ends an attachment that cannot go on. */
    public static void abort(VolumeChange change, Reason reason) {
        Volume volume = change.volume();
        Attachment attachment = volume.attachment().orElse(null);
        if (attachment == null) {
            return;
        }
        if (attachment.phase() == Attachment.Phase.REPAIRING) {
            RepairEngineRules.releaseHost(change, reason);
            return;
        }
        OperationState state =
                reason.code() == Reason.Code.CANCELLED ? OperationState.COMPENSATED : OperationState.FAILED;
        volume.operations()
                .startingEngine()
                .ifPresent(operation -> Abandonment.abandon(change, operation, state, reason));
        if (!attachment.isEnding()) {
            OperationId id = change.spawn(OperationKind.DETACH, null);
            change.lead(id, new DetachRequested(attachment.id(), attachment.node(), reason));
            Conflicts.overtake(change, OperationKind.DETACH, id);
        }
    }

    static void recordDetached(VolumeChange change, Attachment attachment) {
        boolean clean = !attachment.announced() || change.volume().engine().phase() == Engine.Phase.FLUSHED;
        change.emit(new VolumeDetached(attachment.id(), attachment.node(), clean));
        if (!clean && change.volume().replicas().inSync().size() > 1) {
            FailureRules.requireResync(change);
        }
    }

    static void orderStop(VolumeChange change, Attachment attachment, boolean drain) {
        Volume volume = change.volume();
        if (volume.orders().of(StopAttachment.class).stream()
                .noneMatch(open -> open.attachmentId().equals(attachment.id()))) {
            change.order(attachment.node(), new StopAttachment(volume.id(), volume.epoch(), attachment.id(), drain));
        }
    }

    public static void orderWithdrawals(VolumeChange change) {
        Volume volume = change.volume();
        volume.replicas()
                .inSync()
                .forEach(replica ->
                        change.order(replica.node(), new WithdrawExport(volume.id(), volume.epoch(), replica.id())));
    }

    /** It has missed the withdrawals, and may be the only one left that can shut the engine out. */
    static void memberReturned(VolumeChange change, Replica replica) {
        Volume volume = change.volume();
        Order withdraw = new WithdrawExport(volume.id(), volume.epoch(), replica.id());
        volume.operations()
                .ofKind(OperationKind.DETACH)
                .filter(detach -> detach.hasTaken(Step.WITHDRAW_EXPORTS))
                .ifPresent(detach -> change.emit(
                        detach.id(), new OrderIssued(OrderId.next(change.ids()), replica.node(), withdraw)));
    }

    /** Whether a detach may yet need the order's answer. Without any, it would not end even if the nodes returned. */
    public static boolean mayFence(Volume volume, OpenOrders.Open open) {
        return open.order() instanceof WithdrawExport withdraw
                && withdraw.epoch().equals(volume.epoch())
                && volume.replicas().isInSync(withdraw.replicaId())
                && needsFence(volume);
    }

    private static boolean needsFence(Volume volume) {
        return volume.engine().phase() == Engine.Phase.RETIRED
                && volume.attachment().filter(Attachment::announced).isPresent()
                && !volume.replicas().isLost();
    }

    public static final class Stop implements StepRule {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            Reason reason = change.reason(Reason.Code.OVERTAKEN, "Overtaken by a detach that could wait no longer.");
            volume.operations()
                    .startingEngine()
                    .ifPresent(other -> Abandonment.abandon(change, other, OperationState.COMPENSATED, reason));
            ReconfigureRules.retireEngine(change);
            orderStop(change, volume.attachment().orElseThrow(), volume.is(Attachment.Phase.DETACHING));
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.isOverdue() || !volume.orders().awaits(operation, StopAttachment.class);
        }
    }

    public static final class Withdraw implements StepRule {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            orderWithdrawals(change);
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return !needsFence(volume)
                    && (operation.isOverdue() || !volume.orders().awaits(operation, WithdrawExport.class));
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            PermitRules.faultIfOpen(change);
            recordDetached(change, change.volume().attachment().orElseThrow());
            FailureRules.awaitRecovery(change);
        }
    }
}
