package dev.holdfast.aggregates.volume;

import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.ReplicaRemovalRules;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.List;

/**
 * Giving up all that the volume has on a node that is being removed. Replicas go by ordinary removals, which make sure
 * of a survivor first; only a volume that the caller named may do without one. It is asked again until nothing is left.
 */
final class NodeRemovalRules {
    private NodeRemovalRules() {}

    static void leave(VolumeChange change, LeaveNode command) {
        NodeRef node = command.node();
        Volume before = change.volume();
        if (before.is(Lifecycle.Stage.READY)) {
            before.replicas().inSync().stream()
                    .filter(replica -> replica.node().equals(node))
                    .forEach(replica -> {
                        if (command.mayLose()) {
                            forfeit(change, replica);
                        } else if (before.replicas().inSync().size() == 1
                                || before.replicas().faulted()) {
                            throw RefusalCode.LAST_REPLICA.exception(
                                    before.name() + " has no other usable replica than the one on " + node + ".",
                                    "Name it among the volumes to lose.");
                        }
                    });
        }
        change.volume()
                .attachment()
                .filter(attachment -> attachment.node().equals(node)
                        && (command.gone() || attachment.phase() == Attachment.Phase.REPAIRING))
                .ifPresent(attachment -> DetachRules.abort(
                        change, change.reason(Reason.Code.ATTACHMENT_LOST, node + " is being removed.")));
        change.volume().replicas().all().stream()
                .filter(replica -> replica.node().equals(node))
                .forEach(replica -> remove(change, replica.id()));
        if (command.gone()) {
            change.volume().orders().all().stream()
                    .filter(open -> open.node().equals(node))
                    .forEach(open -> writeOff(change, open));
        }
    }

    /** A replica that was dropped and has missed nothing is taken back by the first drop, and then the second succeeds. */
    private static void forfeit(VolumeChange change, Replica replica) {
        List<Fault> fault = List.of(new Fault(replica.id(), Fault.Cause.UNREACHABLE, "Its node is being removed."));
        FailureRules.drop(change, fault);
        if (change.volume().replicas().isInSync(replica.id())
                && change.volume().replicas().inSync().size() > 1) {
            FailureRules.drop(change, fault);
        }
        if (change.volume().replicas().isInSync(replica.id())) {
            change.lead(new VolumeLost(replica.id(), replica.node()));
        }
        change.emit(new ReplicaDiscarded(replica.id(), replica.node()));
    }

    private static void remove(VolumeChange change, ReplicaId id) {
        Volume volume = change.volume();
        if (!volume.is(Lifecycle.Stage.READY) || volume.orders().has(DeleteReplica.class, id)) {
            return;
        }
        if (volume.replicas().has(id, Replica.Standing.DISCARDED)) {
            ReplicaRemovalRules.removeDiscarded(change, id);
        } else if (!Conflicts.isBusy(volume, OperationKind.REMOVE_REPLICA)) {
            ReplicaRemovalRules.removeReplica(change, id);
        }
    }

    /** The answer that the node will never give. Should it return after all, its inventory shows what it still has. */
    private static void writeOff(VolumeChange change, OpenOrders.Open open) {
        if (change.volume().orders().find(open.id()).isPresent() && !DetachRules.mayFence(change.volume(), open)) {
            Order order = open.order();
            Outcome outcome = Outcome.Failed.because(FailureCode.MISSING, "Written off with its node.");
            AnswerRules.answer(
                    change,
                    new ReportResult(change.volume().id(), open.node().id(), open.id(), order.epoch(), outcome));
            if (order instanceof DeleteReplica delete) {
                AnswerRules.cleanedUp(change, delete, new Outcome.Done());
            }
        }
    }
}
