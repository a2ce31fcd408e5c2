package dev.holdfast.aggregates.volume.attachment;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.event.EngineEvent.RepairHosted;
import dev.holdfast.commands.event.EngineEvent.RepairReleased;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import java.util.stream.Stream;

/** The engine without a client that a detached volume runs for as long as it is repaired. */
public final class RepairEngineRules {
    private RepairEngineRules() {}

    public static void host(VolumeChange change, NodeRef node) {
        OperationId engine = change.start(OperationKind.RECONFIGURE, "Runs an engine to repair the detached volume.");
        change.emit(new RepairHosted(AttachmentId.next(change.ids()), node));
        ReconfigureRules.requestEngine(change, engine);
    }

    public static void hostAbsent(VolumeChange change, NodeId node) {
        change.volume()
                .attachment()
                .filter(host -> host.phase() == Attachment.Phase.REPAIRING
                        && host.node().id().equals(node))
                .ifPresent(host -> releaseHost(
                        change,
                        new Reason(
                                Reason.Code.TIMED_OUT, host.node() + ", which ran the repair, is unreachable.", null)));
    }

    /** Ends a repair's engine without waiting: no client wrote through it, so there is nothing to flush or to fence. */
    public static void releaseHost(VolumeChange change, Reason reason) {
        Volume volume = change.volume();
        Attachment host = volume.attachment().orElseThrow();
        Stream.concat(volume.operations().activeRepair().stream(), volume.operations().startingEngine().stream())
                .forEach(operation -> Abandonment.abandon(change, operation, OperationState.COMPENSATED, reason));
        // Otherwise the scrub would ask for the same engine again.
        if (reason.code() != Reason.Code.OVERTAKEN
                && volume.operations().activeRepair().isEmpty()) {
            Abandonment.stopAll(change, operation -> operation.is(OperationKind.SCRUB), reason);
        }
        ReconfigureRules.retireEngine(change);
        change.emit(new RepairReleased(host.id()));
        DetachRules.orderStop(change, host, false);
        DetachRules.orderWithdrawals(change);
    }
}
