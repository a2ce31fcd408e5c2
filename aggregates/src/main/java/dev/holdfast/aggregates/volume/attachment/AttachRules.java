package dev.holdfast.aggregates.volume.attachment;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.LocalVolumeRules;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.VerifyReplica;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Optional;

/** Attaching a volume, and moving it. A move needs no answer from the old node: the new epoch's exports shut it out. */
public final class AttachRules {
    private AttachRules() {}

    public static Reply attach(VolumeChange change, AttachVolume command) {
        Volume volume = change.volume();
        LocalVolumeRules.checkAttach(volume, command);
        refuseIfStandby(volume);
        Attachment old = volume.clientAttachment().orElse(null);
        if (old != null && !old.id().equals(command.replaces())) {
            return joinOrRefuse(volume, old, command);
        }
        Conflicts.refuseIfBusy(volume, OperationKind.ATTACH);
        // Once every replica has failed its check, a new attempt is how the operator asks for another look.
        if (volume.replicas().faulted()
                && (old != null
                        || volume.replicas().isLost()
                        || !volume.orders().of(VerifyReplica.class).isEmpty())) {
            throw FailureRules.faulted(volume);
        }
        OperationId id = change.start(OperationKind.ATTACH);
        Optional<Attachment> previous = volume.attachment();
        if (old != null) {
            DetachRules.recordDetached(change, old);
            volume.operations().ofKind(OperationKind.DETACH).ifPresent(detach -> change.succeed(detach.id()));
        }
        change.lead(new AttachRequested(AttachmentId.next(change.ids()), command.node(), command.replaces()));
        Conflicts.overtake(change, OperationKind.ATTACH, id);
        ReconfigureRules.requestEngine(
                change, id, command.oldNodeAnswers() && old != null && old.announced() ? old.id() : null);
        previous.ifPresent(attachment -> DetachRules.orderStop(change, attachment, false));
        return new Reply.Accepted(id);
    }

    public static void refuseIfStandby(Volume volume) {
        if (volume.layout().standby().isPresent()) {
            throw RefusalCode.VOLUME_STANDBY.exception(
                    volume.name() + " is a standby, which only its backups may change.",
                    "Run 'holdfast volume promote " + volume.name() + "' first, or use a clone of it.");
        }
    }

    private static Reply joinOrRefuse(Volume volume, Attachment current, AttachVolume command) {
        AttachmentId replaces = command.replaces();
        boolean repeat = current.node().id().equals(command.node().id())
                && (replaces == null || replaces.equals(current.replaced()));
        if (repeat && !current.isEnding()) {
            return new Reply.Accepted(current.begunBy());
        }
        String move = "or name " + current.id() + " in 'replaces' to fence that attachment and move the volume.";
        if (replaces != null && !repeat) {
            throw RefusalCode.ATTACHMENT_CHANGED.exception(
                    "The attachment of " + volume.name() + " is " + current.id() + " on " + current.node() + ", not "
                            + replaces + ".",
                    "Look at the volume again, and decide whether it should still move.");
        }
        if (current.isEnding()) {
            throw RefusalCode.VOLUME_BUSY.exception(
                    volume.name() + " is detaching from " + current.node() + ".", "Wait until it is detached, " + move);
        }
        throw RefusalCode.VOLUME_ATTACHED.exception(
                volume.name() + " is attached to " + current.node() + ".", "Detach it first, " + move);
    }

    /** After a fence, whole regions are in doubt, and a tie in those may go to damage that lies beside a write. */
    public static final class AwaitStop implements StepRule {
        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.isOverdue() || !volume.orders().awaits(operation, Order.StopAttachment.class);
        }
    }

    public static final class AwaitDetach implements StepRule {

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return volume.attachment()
                    .filter(attachment -> attachment.begunBy().equals(operation.id()))
                    .isEmpty();
        }
    }
}
