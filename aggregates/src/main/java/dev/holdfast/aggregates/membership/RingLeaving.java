package dev.holdfast.aggregates.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.cluster.ClusterState;
import dev.holdfast.commands.cluster.Work;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.NodeRef;
import java.util.List;
import java.util.Optional;

/** The part of a removal that takes the node's vote. Its corosync is stopped only once a quorum runs without that vote. */
final class RingLeaving {
    private RingLeaving() {}

    static void advance(ClusterChange change, Work work, List<NodeId> up) {
        RingSteps steps = new RingSteps(change, work.id());
        NodeRef node = work.removal().node();
        switch (requireNonNull(work.step())) {
            case AWAIT_TURN -> takeTurn(steps, node, up);
            case STAND_DOWN ->
                work.failure()
                        .ifPresentOrElse(
                                failure -> steps.giveUp(Reason.Code.ORDER_FAILED, failure),
                                () -> steps.check(steps.voters()));
            case CHECK_RING -> unseat(steps, work, node);
            case WRITE_RING -> steps.reload(steps.voters());
            case RELOAD_RING ->
                steps.reloadShortfall()
                        .ifPresentOrElse(
                                shortfall -> {
                                    change.emit(
                                            work.id(),
                                            new RingJoinFailed(node, "Its removal did not finish. Remove it again."));
                                    steps.giveUp(Reason.Code.NO_QUORUM, shortfall);
                                },
                                () -> steps.wipe(node));
            case WIPE_LEAVER -> steps.confirm();
            default -> {
                List<NodeRef> silent = change.state().awaited(work);
                change.step(work.id(), Step.DROP_MEMBER);
                steps.leaveToCatchUp(silent);
            }
        }
    }

    private static void takeTurn(RingSteps steps, NodeRef node, List<NodeId> up) {
        ClusterState state = steps.change().state();
        if (state.ringHolder().isPresent()
                || state.objectionToRemoving(node, up).isPresent()) {
            return;
        }
        if (state.votes(node.id())) {
            steps.change().step(steps.id(), Step.STAND_DOWN, List.of(node), new NodeOrder.StandDown(steps.config()));
        } else {
            steps.reload(steps.voters());
        }
    }

    private static void unseat(RingSteps steps, Work work, NodeRef node) {
        RingSeat seat = steps.config().seatOf(node.id()).orElseThrow();
        Optional<String> objection =
                work.failure().or(() -> steps.ring().objectionToDropping(seat, steps.seenRunning()));
        if (objection.isPresent()) {
            // It stays after all, so its Pacemaker has to run again.
            steps.change().order(work.id(), node, new NodeOrder.RunRing(steps.config(), true));
            steps.giveUp(
                    work.failure().isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.NO_QUORUM, objection.get());
        } else {
            steps.record(steps.config().without(List.of(seat.ringId())));
            steps.write(steps.voters());
        }
    }
}
