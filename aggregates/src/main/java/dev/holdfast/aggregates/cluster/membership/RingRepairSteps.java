package dev.holdfast.aggregates.cluster.membership;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.event.RingEvent.RingRecoveryConfirmed;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Optional;

/**
 * The steps that bring every voter to the recorded ring, under a new version. A repair drops ghosts one at a time, each time
 * with a quorum. A recovery has none, and drops at once the seats that its caller vouched for.
 */
public final class RingRepairSteps implements StepRules {
    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        new RingChange(change, operation.id()).begin(step);
    }

    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        RingChange ring = new RingChange(change, operation.id());
        if (operation.step() != Step.CHECK_RING && operation.step() != Step.CONFIRM_RING) {
            return;
        }
        Optional<String> failure = operation.failure();
        if (failure.isPresent()) {
            ring.giveUp(Reason.Code.ORDER_FAILED, failure.get());
        } else if (operation.step() == Step.CHECK_RING) {
            dropSeats(ring, operation);
        } else {
            ring.reloadShortfall().ifPresent(shortfall -> ring.giveUp(Reason.Code.NO_QUORUM, shortfall));
        }
    }

    private static void dropSeats(RingChange ring, ClusterOperation operation) {
        RingRecoveryConfirmed recovery = operation.request().recovery();
        List<RingSeat> dropped =
                recovery == null ? ring.config().ghosts().stream().limit(1).toList() : recovery.dropped();
        Optional<String> objection = recovery == null
                ? dropped.stream()
                        .findFirst()
                        .flatMap(ghost -> ring.ring().objectionToDropping(ghost, ring.seenRunning()))
                : operation.answers().stream()
                        .filter(answer -> dropped.stream()
                                .anyMatch(seat -> seat.heldBy(answer.node().id())))
                        .findFirst()
                        .map(answer -> answer.node() + " is not off: it has just answered.");
        if (objection.isPresent()) {
            ring.giveUp(Reason.Code.NO_QUORUM, objection.get());
        } else {
            ring.record(
                    ring.config().without(dropped.stream().map(RingSeat::ringId).toList()));
        }
    }
}
