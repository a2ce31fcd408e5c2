package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps of a node's removal. Its corosync is stopped, and its membership ended, only once it has no vote. */
public final class RemovalSteps implements StepRules {
    @Override
    public boolean isDone(ClusterState state, ClusterOperation operation, List<NodeId> up) {
        return operation.step() != Step.AWAIT_TURN
                || (state.ringHolder().isEmpty()
                        && state.objectionToRemoving(operation.removal().node(), up)
                                .isEmpty());
    }

    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        RingChange ring = new RingChange(change, operation.id());
        boolean seated = change.state().ring() != null
                && change.state().votes(operation.removal().node().id());
        switch (step) {
            case DRAIN, RELEASE_VOLUMES, AWAIT_TURN -> change.step(operation.id(), step);
            case DROP_MEMBER -> {
                change.require(!seated);
                List<NodeRef> silent = change.state().awaited(operation);
                change.step(operation.id(), step);
                ring.leaveToCatchUp(silent);
            }
            default -> {
                change.require(seated == (step == Step.STAND_DOWN || step == Step.CHECK_RING));
                ring.begin(step);
            }
        }
    }

    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        RingChange ring = new RingChange(change, operation.id());
        NodeRef node = operation.removal().node();
        switch (requireNonNull(operation.step())) {
            case STAND_DOWN -> operation.failure().ifPresent(failure -> ring.giveUp(Reason.Code.ORDER_FAILED, failure));
            case CHECK_RING -> unseat(ring, operation, node);
            case RELOAD_RING ->
                ring.reloadShortfall().ifPresent(shortfall -> {
                    change.emit(
                            operation.id(), new RingJoinFailed(node, "Its removal did not finish. Remove it again."));
                    ring.giveUp(Reason.Code.NO_QUORUM, shortfall);
                });
            case DROP_MEMBER -> RemovalRules.drop(change, operation.id(), node);
            default -> {}
        }
    }

    @Override
    public Map<Undo, Undoing> undoings() {
        return Map.of(Undo.RESTART_PACEMAKER, (change, operation, reason) -> {
            RingConfig config = new RingChange(change, operation.id()).config();
            change.order(operation.id(), operation.removal().node(), new NodeOrder.RunRing(config, true));
        });
    }

    private void unseat(RingChange ring, ClusterOperation operation, NodeRef node) {
        RingSeat seat = ring.config().seatOf(node.id()).orElseThrow();
        Optional<String> objection =
                operation.failure().or(() -> ring.ring().objectionToDropping(seat, ring.seenRunning()));
        if (objection.isPresent()) {
            Reason.Code code = operation.failure().isPresent() ? Reason.Code.ORDER_FAILED : Reason.Code.NO_QUORUM;
            undoAll(ring.change(), operation, ring.change().reason(operation.id(), code, objection.get()));
            ring.giveUp(code, objection.get());
        } else {
            ring.record(ring.config().without(List.of(seat.ringId())));
        }
    }
}
