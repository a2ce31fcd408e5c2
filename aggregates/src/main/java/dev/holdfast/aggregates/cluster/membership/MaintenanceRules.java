package dev.holdfast.aggregates.cluster.membership;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.EndMaintenance;
import dev.holdfast.commands.ClusterCommand.StartMaintenance;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceEndRequested;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceRequested;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceStarted;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Taking a node into maintenance, and out of it. Only the saga sees the volumes, so it says which nodes it counted on when it found
 * that a node can go down. The cluster agrees only if none of those has been let go since.
 */
public final class MaintenanceRules implements StepRules {
    /** A repeat joins a request that still waits, and may name more exceptions. A node that is in maintenance is judged afresh. */
    public static Reply request(ClusterChange change, StartMaintenance command) {
        ClusterState state = change.state();
        NodeRef node = state.requireMember(command.nodeId());
        state.installation().requireActive();
        state.removalOf(node.id()).ifPresent(removal -> {
            throw RefusalCode.NODE_LEAVING.exception(
                    node + " is being removed.", "Wait for that, or cancel " + removal.id() + ".");
        });
        Optional<ClusterOperation> waiting = state.operation(OperationKind.START_MAINTENANCE, node.id());
        OperationId id =
                waiting.map(ClusterOperation::id).orElseGet(() -> change.start(OperationKind.START_MAINTENANCE, node));
        Optional<MaintenanceRequested> first = waiting.map(ClusterOperation::clearance);
        MaintenanceRequested request = new MaintenanceRequested(
                node,
                Stream.concat(first.stream().flatMap(earlier -> earlier.except().stream()), command.except().stream())
                        .distinct()
                        .toList());
        if (!first.equals(Optional.of(request))) {
            change.emit(id, node, request);
        }
        return new Reply.Accepted(id);
    }

    /** The answer is the maintenance, which still waits for the replicas. Without one, it is an operation that has succeeded. */
    public static Reply end(ClusterChange change, EndMaintenance command) {
        NodeRef node = change.state().requireMember(command.nodeId());
        change.state()
                .operation(OperationKind.START_MAINTENANCE, node.id())
                .ifPresent(waiting -> change.cancel(waiting.id(), OperationState.COMPENSATED));
        ClusterOperation maintenance = change.state().maintenanceOf(node.id()).orElse(null);
        if (maintenance == null) {
            OperationId id = change.start(OperationKind.MAINTENANCE, node);
            change.emit(id, node, new OperationEnded(id, OperationKind.MAINTENANCE, OperationState.SUCCEEDED, null));
            return new Reply.Accepted(id);
        } else if (maintenance.allowsDowntime()) {
            change.emit(maintenance.id(), new MaintenanceEndRequested(node, change.note()));
            change.step(maintenance.id(), Step.AWAIT_CATCH_UP);
        }
        return new Reply.Accepted(maintenance.id());
    }

    /** A node that is being removed will not be back. */
    static void overtake(ClusterChange change, NodeRef node, OperationId removal) {
        Reason reason = change.reason(removal, Reason.Code.OVERTAKEN, "Overtaken by the node's removal.");
        for (OperationKind kind : List.of(OperationKind.START_MAINTENANCE, OperationKind.MAINTENANCE)) {
            change.state()
                    .operation(kind, node.id())
                    .ifPresent(operation -> change.end(operation.id(), OperationState.COMPENSATED, reason));
        }
    }

    @Override
    public boolean isDone(ClusterState state, ClusterOperation operation, List<NodeId> up) {
        return operation.step() != Step.AWAIT_CLEARANCE
                || (!ClusterConflicts.isBusy(state, OperationKind.MAINTENANCE)
                        && state.outOfMaintenance(up).equals(up));
    }

    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        change.step(operation.id(), step);
    }

    /** A maintenance whose node is back could end at any moment, so a new one takes its place. */
    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        if (operation.step() != Step.AWAIT_CLEARANCE) {
            return;
        }
        NodeRef node = operation.clearance().node();
        change.state()
                .maintenanceOf(node.id())
                .filter(earlier -> !earlier.allowsDowntime())
                .ifPresent(earlier -> change.end(
                        earlier.id(),
                        OperationState.COMPENSATED,
                        change.reason(operation.id(), Reason.Code.OVERTAKEN, "Overtaken by a new maintenance.")));
        if (change.state().maintenanceOf(node.id()).isEmpty()) {
            change.emit(
                    change.spawn(operation.id(), OperationKind.MAINTENANCE, node), node, new MaintenanceStarted(node));
        }
    }
}
