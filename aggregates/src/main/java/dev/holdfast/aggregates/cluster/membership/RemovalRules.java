package dev.holdfast.aggregates.cluster.membership;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.ring.Quorum;
import java.util.Optional;
import java.util.stream.Stream;

/** Asking for a node's removal, and ending a membership. */
public final class RemovalRules {
    private RemovalRules() {}

    /** A repeat joins the running removal, and may name more volumes to lose or give up on the drain. */
    public static Reply request(ClusterChange change, RemoveNode command) {
        ClusterState state = change.state();
        NodeRef node = state.requireMember(command.nodeId());
        NodeRemovalRequested request =
                new NodeRemovalRequested(node, command.lose(), command.drain(), command.successor());
        Optional<ClusterOperation> running = state.removalOf(node.id());
        if (running.isPresent()) {
            widen(change, running.get(), request);
            return new Reply.Accepted(running.get().id());
        }
        state.installation().requireActive();
        // An upgrade that waits for a dead node has no other way out than that node's removal.
        if (command.up().contains(node.id())) {
            ClusterConflicts.refuseRemovalIfBusy(state, node);
        }
        // A successor's vote is waited for, and the quorum judged then.
        NodeRef successor = command.successor();
        boolean voteToCome = successor != null && !state.votes(successor.id()) && state.ring() != null;
        state.objectionToRemoving(node, command.up())
                .filter(objection -> !voteToCome)
                .ifPresent(objection -> {
                    throw Quorum.refusal(objection).exception();
                });
        OperationId id = change.start(OperationKind.REMOVE_NODE, node);
        change.emit(id, node, request);
        MaintenanceRules.overtake(change, node, id);
        return new Reply.Accepted(id);
    }

    private static void widen(ClusterChange change, ClusterOperation operation, NodeRemovalRequested request) {
        NodeRemovalRequested first = operation.removal();
        NodeRemovalRequested wider = new NodeRemovalRequested(
                first.node(),
                Stream.concat(first.lose().stream(), request.lose().stream())
                        .distinct()
                        .toList(),
                first.drain() && request.drain(),
                first.successor());
        if (!wider.equals(first)) {
            change.emit(operation.id(), wider);
        }
    }

    public static void drop(ClusterChange change, OperationId id, NodeRef node) {
        change.cancelOrders(open -> open.issued().node().equals(node));
        change.emit(id, node, new NodeRemoved(node));
    }
}
