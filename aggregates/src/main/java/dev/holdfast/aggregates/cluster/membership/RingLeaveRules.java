package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Optional;

/** The part of a removal that takes the node's vote. Its corosync is stopped only once a quorum runs without that vote. */
final class RingLeaveRules {
    private RingLeaveRules() {}

    static void advance(ClusterChange change, ClusterOperation work, List<NodeId> up) {
        RingChange steps = new RingChange(change, work.id());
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

    private static void takeTurn(RingChange steps, NodeRef node, List<NodeId> up) {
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

    private static void unseat(RingChange steps, ClusterOperation work, NodeRef node) {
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
