package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.event.RingEvent.RingFounded;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.event.RingEvent.RingJoinStarted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Giving a member a seat. The voters list it and reload first, and must keep their quorum without it. If it then does
 * not start, the seat is taken back by the same steps.
 */
public final class RingJoinRules {
    private RingJoinRules() {}

    static Reply start(ClusterChange change, Ring ring, GiveSeat command) {
        ClusterState state = change.state();
        NodeRef node = state.member(command.nodeId()).orElse(null);
        if (node == null
                || state.votes(node.id())
                || state.ringHolder().isPresent()
                || state.removalOf(node.id()).isPresent()
                || ring.joinFailureOf(node.id()).isPresent()) {
            return new Reply.Noted();
        }
        OperationId id = change.start(OperationKind.JOIN, node);
        change.emit(id, node, new RingJoinStarted(node, command.addresses()));
        RingChange steps = new RingChange(change, id);
        RingSeat seat = ring.seatFor(node, command.addresses());
        if (seat.ringId() <= ring.highestRingId()) {
            // It was a voter all along, so no vote changes.
            change.emit(id, new RingChanged(ring.config().with(seat)));
            change.step(id, Step.CONFIRM_RING, List.of(node), new NodeOrder.RunRing(steps.config(), true));
        } else {
            steps.check(Stream.concat(steps.voters().stream(), Stream.of(node)).toList());
        }
        return new Reply.Accepted(id);
    }

    public static void advance(ClusterChange change, ClusterOperation work) {
        RingChange steps = new RingChange(change, work.id());
        NodeRef node = work.node().orElseThrow();
        switch (requireNonNull(work.step())) {
            case CHECK_RING -> seat(steps, work, node);
            case WRITE_RING -> steps.reload(others(steps, node));
            case RELOAD_RING -> {
                if (work.verdict() != null) {
                    steps.wipe(node);
                } else {
                    steps.reloadShortfall()
                            .ifPresentOrElse(
                                    shortfall -> takeBack(steps, node, Reason.Code.NO_QUORUM, shortfall),
                                    () -> startVoter(steps, node));
                }
            }
            case START_VOTER -> started(steps, work, node);
            case WIPE_LEAVER -> steps.confirm();
            default ->
                work.failure()
                        .filter(failure -> work.verdict() == null)
                        .ifPresentOrElse(
                                failure -> change.fail(
                                        work.id(),
                                        Reason.Code.ORDER_FAILED,
                                        node + " has its seat, but not every voter could confirm it. " + failure),
                                () -> change.conclude(work.id()));
        }
    }

    private static void seat(RingChange steps, ClusterOperation work, NodeRef node) {
        Ring ring = steps.ring();
        RingSeat seat = ring.seatFor(node, requireNonNull(work.request().join()).addresses());
        Optional<String> trouble = work.failure()
                .or(() -> work.confirmed().contains(node.id())
                        ? Optional.empty()
                        : Optional.of(node + " did not answer in time."));
        Optional<String> objection = trouble.or(() -> ring.objectionTo(seat, steps.seenRunning()));
        if (objection.isPresent()) {
            steps.change().emit(work.id(), new RingJoinFailed(node, objection.get()));
            steps.giveUp(trouble.isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.NO_QUORUM, objection.get());
            return;
        }
        if (!ring.founded()) {
            steps.change().emit(work.id(), new RingFounded(node));
        }
        steps.record(ring.config().with(seat));
        if (ring.config().seats().isEmpty()) {
            startVoter(steps, node);
        } else {
            steps.write(others(steps, node));
        }
    }

    private static void startVoter(RingChange steps, NodeRef node) {
        steps.change().step(steps.id(), Step.START_VOTER, List.of(node), new NodeOrder.JoinRing(steps.config()));
    }

    private static void started(RingChange steps, ClusterOperation work, NodeRef node) {
        Reason.Code code = work.failure().isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.TIMED_OUT;
        String detail = work.failure().orElse(node + " did not join the ring in time.");
        if (work.confirmed().contains(node.id())) {
            steps.confirm();
        } else if (steps.config().seats().size() == 1) {
            // The founder may have started unseen. Taking its seat back would let the next member found a second ring.
            steps.change().fail(work.id(), code, detail);
        } else {
            takeBack(steps, node, code, detail);
        }
    }

    private static void takeBack(RingChange steps, NodeRef node, Reason.Code code, String detail) {
        ClusterChange change = steps.change();
        change.emit(
                steps.id(),
                new OperationAbandoned(
                        steps.id(), OperationState.COMPENSATED, change.reason(steps.id(), code, detail)));
        change.emit(steps.id(), new RingJoinFailed(node, detail));
        steps.record(steps.config()
                .without(List.of(steps.config().seatOf(node.id()).orElseThrow().ringId())));
        steps.write(steps.voters());
    }

    private static List<NodeRef> others(RingChange steps, NodeRef node) {
        return steps.voters().stream().filter(voter -> !voter.equals(node)).toList();
    }
}
