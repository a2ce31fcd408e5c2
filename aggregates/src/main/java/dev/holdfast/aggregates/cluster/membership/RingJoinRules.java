package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.event.RingEvent.RingFounded;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.event.RingEvent.RingJoinStarted;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Giving a member a seat. The voters must keep their quorum without it, since it may never start. */
public final class RingJoinRules implements StepRules {
    static Reply start(ClusterChange change, Ring ring, GiveSeat command) {
        ClusterState state = change.state();
        NodeRef node = state.member(command.nodeId()).orElse(null);
        if (node == null
                || state.votes(node.id())
                || ClusterConflicts.isBusy(state, OperationKind.JOIN)
                || state.removalOf(node.id()).isPresent()
                || ring.joinFailureOf(node.id()).isPresent()) {
            return new Reply.Noted();
        }
        OperationId id = change.start(OperationKind.JOIN, node);
        change.emit(id, node, new RingJoinStarted(node, command.addresses()));
        RingSeat seat = ring.seatFor(node, command.addresses());
        if (seat.ringId() <= ring.highestRingId()) {
            // It was a voter all along, so no vote changes.
            change.emit(id, new RingChanged(ring.config().with(seat)));
        }
        return new Reply.Accepted(id);
    }

    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        RingChange ring = new RingChange(change, operation.id());
        if (step == Step.CONFIRM_RING && operation.step() == null) {
            // No vote has changed, so the others have nothing to confirm.
            List<NodeRef> joiner = operation.node().stream().toList();
            change.step(operation.id(), step, joiner, new NodeOrder.RunRing(ring.config(), true));
        } else {
            ring.begin(step);
        }
    }

    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        if (operation.verdict() != null) {
            return;
        }
        RingChange ring = new RingChange(change, operation.id());
        NodeRef node = operation.node().orElseThrow();
        switch (requireNonNull(operation.step())) {
            case CHECK_RING -> seat(ring, operation, node);
            case RELOAD_RING ->
                ring.reloadShortfall()
                        .ifPresent(shortfall -> abandon(change, operation, Reason.Code.NO_QUORUM, shortfall));
            case START_VOTER -> judgeStart(ring, operation, node);
            case CONFIRM_RING ->
                operation
                        .failure()
                        .ifPresent(failure -> change.fail(
                                operation.id(),
                                Reason.Code.ORDER_FAILED,
                                node + " has its seat, but not every voter could confirm it. " + failure));
            default -> {}
        }
    }

    @Override
    public Map<Undo, Undoing> undoings() {
        return Map.of(Undo.TAKE_SEAT_BACK, (change, operation, reason) -> {
            RingChange ring = new RingChange(change, operation.id());
            NodeRef node = operation.node().orElseThrow();
            change.emit(operation.id(), new RingJoinFailed(node, reason.detail()));
            RingSeat seat = ring.config().seatOf(node.id()).orElseThrow();
            ring.record(ring.config().without(List.of(seat.ringId())));
        });
    }

    private static void seat(RingChange change, ClusterOperation operation, NodeRef node) {
        Ring ring = change.ring();
        RingSeat seat =
                ring.seatFor(node, requireNonNull(operation.request().join()).addresses());
        Optional<String> trouble = operation
                .failure()
                .or(() -> operation.confirmed().contains(node.id())
                        ? Optional.empty()
                        : Optional.of(node + " did not answer in time."));
        Optional<String> objection = trouble.or(() -> ring.objectionTo(seat, change.seenRunning()));
        if (objection.isPresent()) {
            change.change().emit(operation.id(), new RingJoinFailed(node, objection.get()));
            change.giveUp(trouble.isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.NO_QUORUM, objection.get());
            return;
        }
        if (!ring.founded()) {
            change.change().emit(operation.id(), new RingFounded(node));
        }
        change.record(ring.config().with(seat));
    }

    private void judgeStart(RingChange ring, ClusterOperation operation, NodeRef node) {
        if (operation.confirmed().contains(node.id())) {
            return;
        }
        Reason.Code code = operation.failure().isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.TIMED_OUT;
        String detail = operation.failure().orElse(node + " did not join the ring in time.");
        if (ring.config().seats().size() == 1) {
            // The founder may have started unseen. Taking its seat back would let the next member found a second ring.
            ring.change().fail(operation.id(), code, detail);
        } else {
            abandon(ring.change(), operation, code, detail);
        }
    }

    private void abandon(ClusterChange change, ClusterOperation operation, Reason.Code code, String detail) {
        Reason reason = change.reason(operation.id(), code, detail);
        change.emit(operation.id(), new OperationAbandoned(operation.id(), OperationState.COMPENSATED, reason));
        undoAll(change, operation, reason);
    }
}
