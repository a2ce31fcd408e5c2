package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.event.RingEvent.RingRecoveryConfirmed;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Optional;

/**
 * Bringing every voter to the recorded ring, under a new version. A repair drops ghosts one at a time, each time with
 * a quorum. A recovery has none, and drops at once the seats that its caller vouched for.
 */
public final class RingRepairRules {
    private RingRepairRules() {}

    public static void advance(ClusterChange change, ClusterOperation work) {
        RingChange steps = new RingChange(change, work.id());
        switch (requireNonNull(work.step())) {
            case CHECK_RING ->
                work.failure()
                        .ifPresentOrElse(
                                failure -> steps.giveUp(Reason.Code.ORDER_FAILED, failure), () -> checked(steps, work));
            case WRITE_RING -> steps.reload(steps.voters());
            case RELOAD_RING -> steps.confirm();
            default -> confirmed(steps, work);
        }
    }

    private static void checked(RingChange steps, ClusterOperation work) {
        RingRecoveryConfirmed recovery = work.request().recovery();
        List<RingSeat> dropped =
                recovery == null ? steps.config().ghosts().stream().limit(1).toList() : recovery.dropped();
        RingConfig next =
                steps.config().without(dropped.stream().map(RingSeat::ringId).toList());
        Optional<String> objection = recovery == null
                ? dropped.stream()
                        .findFirst()
                        .flatMap(ghost -> steps.ring().objectionToDropping(ghost, steps.seenRunning()))
                : work.answers().stream()
                        .filter(answer -> dropped.stream()
                                .anyMatch(seat -> seat.heldBy(answer.node().id())))
                        .findFirst()
                        .map(answer -> answer.node() + " is not off: it has just answered.");
        if (objection.isPresent()) {
            steps.giveUp(Reason.Code.NO_QUORUM, objection.get());
        } else {
            steps.record(next);
            steps.write(steps.voters());
        }
    }

    private static void confirmed(RingChange steps, ClusterOperation work) {
        Optional<String> trouble = work.failure().or(steps::reloadShortfall);
        if (trouble.isPresent()) {
            steps.giveUp(work.failure().isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.NO_QUORUM, trouble.get());
        } else if (steps.config().ghosts().isEmpty()) {
            steps.change().succeed(work.id());
        } else {
            steps.check(steps.voters());
        }
    }
}
