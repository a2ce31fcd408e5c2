package dev.holdfast.aggregates.volume.lifecycle;

import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.ServingStep;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Engine;
import dev.holdfast.aggregates.volume.state.LayoutFold;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Rejoinable;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.ReplicaSet;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.event.OrderEvent.OrderCancelled;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Client;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.recovery.VolumeOutline.Stage;
import dev.holdfast.commands.volume.Precondition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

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

    /** The state after the event. A client may have written even if the outline has no URI yet. */
    public static Volume adopted(Volume before, VolumeAdopted event, OperationId recovery) {
        VolumeOutline outline = event.volume();
        Map<ReplicaId, Replica> replicas = new LinkedHashMap<>();
        outline.replicas()
                .forEach(copy -> replicas.put(
                        copy.placement().replicaId(),
                        new Replica(copy.placement(), standingOf(copy), copy.lastInSync())));
        Set<ReplicaId> deleted = new LinkedHashSet<>(before.replicas().deleted());
        deleted.removeAll(replicas.keySet());
        Lifecycle.Present old = before.lifecycle() instanceof Lifecycle.Present present ? present : null;
        return new Volume(
                new Lifecycle.Present(
                        outline.id(),
                        outline.name(),
                        outline.stage() == Stage.DELETING ? Lifecycle.Stage.DELETING : Lifecycle.Stage.READY,
                        outline.spec(),
                        old == null ? outline.spec() : old.firstSpec(),
                        recovery),
                before.health(),
                new ReplicaSet(
                        Collections.unmodifiableMap(replicas),
                        Set.of(),
                        Collections.unmodifiableSet(deleted),
                        outline.faulted()),
                Rejoinable.NONE,
                Optional.ofNullable(outline.attachment())
                        .map(client -> new Attachment(
                                client.id(),
                                client.node(),
                                client.uri() == null ? Attachment.Phase.ATTACHING : Attachment.Phase.ATTACHED,
                                recovery,
                                null,
                                true)),
                new Engine(outline.epoch(), Engine.Phase.RETIRED, Map.of(), Map.of()),
                before.operations(),
                before.orders(),
                LayoutFold.after(before.layout(), event, null),
                before.layering()
                        .keptFor(id -> outline.replicas().stream()
                                .anyMatch(copy -> copy.placement().replicaId().equals(id)
                                        && copy.trust() == VolumeOutline.Trust.FAILED
                                        && before.replicas()
                                                .find(id)
                                                .filter(known -> Objects.equals(known.lastInSync(), copy.lastInSync()))
                                                .isPresent())),
                before.revision() + 1);
    }

    private static Replica.Standing standingOf(Copy copy) {
        return switch (copy.trust()) {
            case IN_SYNC -> Replica.Standing.IN_SYNC;
            case RESYNCING -> Replica.Standing.DIVERGED;
            case PENDING, FAILED -> Replica.Standing.FAILED;
        };
    }
}
