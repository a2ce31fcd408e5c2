package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.ring.Quorum;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Ending a membership. The node's volumes give it up first, each by its own rules. Then its vote goes, and only then
 * is its corosync stopped, so that no moment has a voter that cannot vote.
 */
public final class RemovalRules {
    private RemovalRules() {}

    /** A repeat joins the running removal, and may name more volumes to lose or give up on the drain. */
    public static Reply request(ClusterChange change, RemoveNode command) {
        ClusterState state = change.state();
        NodeRef node = state.member(command.nodeId())
                .orElseThrow(() -> RefusalCode.NODE_NOT_FOUND
                        .because(
                                "There is no node " + command.nodeId() + ".",
                                "List the nodes with 'holdfast node list'.")
                        .exception());
        NodeRemovalRequested request =
                new NodeRemovalRequested(node, command.lose(), command.drain(), command.successor());
        Optional<ClusterOperation> running = state.removalOf(node.id());
        if (running.isPresent()) {
            widen(change, running.get(), request);
            return new Reply.Accepted(running.get().id());
        }
        state.installation().requireActive();
        // An upgrade that waits for a dead node has no other way out than that node's removal.
        change.refuseDuring(work -> command.up().contains(node.id()) && state.switchesNodes(work));
        // A successor's vote is waited for, and the quorum judged then.
        NodeRef successor = command.successor();
        boolean voteToCome = successor != null && !state.votes(successor.id()) && state.ring() != null;
        state.objectionToRemoving(node, command.up())
                .filter(objection -> !voteToCome)
                .ifPresent(objection -> {
                    throw Quorum.refusal(objection).exception();
                });
        OperationId id = change.start(OperationKind.REMOVE_NODE, node);
        begin(change, id, request);
        return new Reply.Accepted(id);
    }

    public static void begin(ClusterChange change, OperationId id, NodeRemovalRequested request) {
        change.emit(id, request.node(), request);
        change.step(id, request.drain() ? Step.DRAIN : Step.RELEASE_VOLUMES);
    }

    private static void widen(ClusterChange change, ClusterOperation work, NodeRemovalRequested request) {
        NodeRemovalRequested first = work.removal();
        NodeRemovalRequested wider = new NodeRemovalRequested(
                first.node(),
                Stream.concat(first.lose().stream(), request.lose().stream())
                        .distinct()
                        .toList(),
                first.drain() && request.drain(),
                first.successor());
        if (!wider.equals(first)) {
            change.emit(work.id(), wider);
            if (work.step() == Step.DRAIN && !wider.drain()) {
                change.step(work.id(), Step.RELEASE_VOLUMES);
            }
        }
    }

    public static void advance(ClusterChange change, ClusterOperation work, List<NodeId> up) {
        Step step = requireNonNull(work.step());
        switch (step) {
            case DRAIN -> change.step(work.id(), Step.RELEASE_VOLUMES);
            case RELEASE_VOLUMES ->
                change.step(work.id(), change.state().ring() == null ? Step.DROP_MEMBER : Step.AWAIT_TURN);
            case DROP_MEMBER -> {
                drop(change, work.id(), work.removal().node());
                change.succeed(work.id());
            }
            default -> RingLeaveRules.advance(change, work, up);
        }
    }

    public static void drop(ClusterChange change, OperationId id, NodeRef node) {
        change.cancelOrders(open -> open.issued().node().equals(node));
        change.emit(id, node, new NodeRemoved(node));
    }
}
