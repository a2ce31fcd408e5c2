package dev.holdfast.aggregates.volume.lifecycle;

import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.step.ServingStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.event.OrderEvent.OrderCancelled;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Client;
import dev.holdfast.commands.recovery.VolumeOutline.Stage;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import java.util.Objects;

/**
 * Taking a volume over from an outline. All work ends, the state is replaced under an epoch that no node has seen, and
 * the ordinary sequences go on from there: a reconfigure for a client, a detach, or the rest of a deletion.
 */
public final class AdoptionRules {
    private AdoptionRules() {}

    public static Reply adopt(VolumeChange change, VolumeAdopted adopted) {
        VolumeOutline outline = adopted.volume();
        if (!change.volume().epoch().isBefore(outline.epoch())) {
            throw new IllegalArgumentException("An adoption needs a new epoch: " + adopted);
        }
        List<Operation> running = change.volume().operations().all();
        OperationId id = change.start(OperationKind.RECOVER);
        change.volume()
                .orders()
                .all()
                .forEach(open -> change.emit(
                        Objects.requireNonNullElse(open.origin().operationId(), id), new OrderCancelled(open.id())));
        running.forEach(operation -> change.end(
                operation.id(),
                OperationState.FAILED,
                Recoveries.cutShort(change.overtaken().eventId())));
        change.lead(adopted);
        running.forEach(operation -> ServingStep.stopServing(change, operation));
        goOn(change, outline);
        change.succeed(id);
        Client client = outline.attachment();
        if (client != null && client.detaching()) {
            DetachRules.detach(change, new DetachVolume(outline.id(), client.id(), Precondition.NONE));
        }
        return new Reply.Accepted(id);
    }

    private static void goOn(VolumeChange change, VolumeOutline outline) {
        Client client = outline.attachment();
        if (outline.stage() == Stage.DELETING) {
            for (Replica replica : change.volume().replicas().all()) {
                change.emit(new ReplicaDiscarded(replica.id(), replica.node()));
                change.order(replica.node(), new DeleteReplica(outline.id(), outline.epoch(), replica.id()));
            }
            change.emit(new VolumeDeleted(outline.name()));
        } else if (client == null) {
            DetachRules.orderWithdrawals(change);
            FailureRules.awaitRecovery(change);
        } else if (!client.detaching()) {
            ReconfigureRules.requestEngine(change, change.spawn(OperationKind.RECONFIGURE, null));
        }
    }
}
