package dev.holdfast.aggregates.cluster.membership;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdoptRing;
import dev.holdfast.commands.ClusterCommand.EnableRing;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.ClusterCommand.RecoverRing;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.RingEvent;
import dev.holdfast.commands.event.RingEvent.RingAdopted;
import dev.holdfast.commands.event.RingEvent.RingEnabled;
import dev.holdfast.commands.event.RingEvent.RingRecoveryConfirmed;
import dev.holdfast.commands.event.RingEvent.RingRepairRequested;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Optional;

/** Starts the operations on the ring. One changes its voters at a time. */
public final class RingRules {
    private RingRules() {}

    public static Reply handle(ClusterChange change, ClusterCommand.OnRing command) {
        change.state().installation().requireActive();
        Ring ring = change.state().ring();
        if (command instanceof EnableRing enable) {
            return turnOn(change, new RingEnabled(enable.name()));
        } else if (command instanceof AdoptRing adopt) {
            return turnOn(change, new RingAdopted(adopt.config()));
        } else if (ring == null) {
            throw Ring.off().exception();
        } else if (command instanceof GiveSeat give) {
            return RingJoinRules.start(change, ring, give);
        }
        OperationKind kind = command instanceof RecoverRing ? OperationKind.RECOVER_RING : OperationKind.REPAIR_RING;
        Optional<ClusterOperation> running = change.state().operation(kind);
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        }
        ClusterConflicts.refuseIfBusy(change.state(), kind);
        OperationId id = change.start(kind, null);
        change.emit(
                id,
                command instanceof RecoverRing recover
                        ? new RingRecoveryConfirmed(recover.dropped())
                        : new RingRepairRequested());

        return new Reply.Accepted(id);
    }

    /** A cluster has one ring for life, so a repeat has nothing to do. */
    private static Reply turnOn(ClusterChange change, RingEvent event) {
        if (change.state().ring() != null) {
            return change.atOnce(OperationKind.ENABLE_RING, List.of());
        }
        ClusterConflicts.refuseIfBusy(change.state(), OperationKind.ENABLE_RING);
        if (event instanceof RingAdopted adopted
                && adopted.config().seats().stream()
                        .map(RingSeat::nodeId)
                        .anyMatch(holder ->
                                holder != null && change.state().member(holder).isEmpty())) {
            throw RefusalCode.CLUSTER_BUSY.exception("The members have just changed.", "Try again.");
        }
        OperationId id = change.start(OperationKind.ENABLE_RING, null);
        change.emit(id, event);
        RingChange ring = new RingChange(change, id);
        // This tells adopted voters which ring is theirs, so that one removed while it is away still leaves it.
        ring.voters().forEach(node -> change.order(id, node, new NodeOrder.CheckRing(ring.config())));
        change.succeed(id);
        return new Reply.Accepted(id);
    }
}
