package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.aggregates.volume.attachment.PermitRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.attachment.RepairEngineRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Epoch;
import java.util.List;
import java.util.stream.Stream;

/** What rebuilds, resyncs and rejoins share: one runs at a time, on the volume's engine, and is good for one epoch. */
public final class RepairRules {
    private RepairRules() {}

    static boolean canStart(Volume volume, OperationKind kind) {
        return volume.is(Lifecycle.Stage.READY)
                && !volume.replicas().faulted()
                && !volume.isUnswitched()
                && !Conflicts.mustWait(volume, kind);
    }

    /** For an operation that leaves the epoch as it is, and so has to see to the engine that was copying. */
    public static void overtake(VolumeChange change, OperationKind arriving) {
        Conflicts.stale(change.volume(), arriving)
                .filter(Operation::isActive)
                .toList()
                .forEach(repair -> stop(change, repair, change.overtaken()));
    }

    /** Starts the repair's operation. A detached volume first gets an engine on {@code host}, in a new epoch. */
    static OperationId start(VolumeChange change, OperationKind kind, NodeRef host) {
        if (change.volume().attachment().isEmpty()) {
            RepairEngineRules.host(change, host);
        }
        return change.start(kind);
    }

    /** The shape that the orders of a repair to its engine have in common. */
    interface EngineOrder {
        Order of(VolumeId volume, Epoch epoch, AttachmentId attachment, OperationId repair, Endpoint target);
    }

    static void orderOnEngine(VolumeChange change, Operation repair, EngineOrder order) {
        Volume volume = change.volume();
        Attachment attachment = volume.attachment().orElseThrow();
        Endpoint target = volume.engine().endpointOf(repair.subject().replicaId());
        change.order(attachment.node(), order.of(volume.id(), volume.epoch(), attachment.id(), repair.id(), target));
    }

    static List<Endpoint> members(Volume volume) {
        return volume.replicas().inSync().stream()
                .map(replica -> volume.engine().endpointOf(replica.id()))
                .toList();
    }

    /** For the engine, once it has taken in the repair's replica. */
    static EngineTerms termsWithTarget(Volume volume, Operation repair) {
        return PermitRules.termsFor(
                volume,
                Immutables.plus(
                        members(volume),
                        volume.engine().endpointOf(repair.subject().replicaId())));
    }

    /** A new epoch stops an engine that may be copying, even when the target hangs. */
    public static void stop(VolumeChange change, Operation repair, Reason reason) {
        Abandonment.abandon(change, repair, OperationState.COMPENSATED, reason);
        if (change.volume().is(Attachment.Phase.REPAIRING)) {
            RepairEngineRules.releaseHost(change, reason);
        } else if (Stream.of(Step.COPY, Step.RESYNC, Step.CATCH_UP, Step.REJOIN).anyMatch(repair::hasTaken)) {
            ReconfigureRules.reconfigure(change);
        }
    }
}
