package dev.holdfast.aggregates.cluster.operation;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.OperationKind;
import java.util.Optional;
import java.util.function.Predicate;

/** Which of the cluster's running operations stand in the way of one that arrives. */
public final class ClusterConflicts {
    private ClusterConflicts() {}

    public static void refuseIfBusy(ClusterState state, OperationKind arriving) {
        refuseIfAny(state, blockersOf(arriving, state));
    }

    /** The removal ends the node's own maintenance. */
    public static void refuseRemovalIfBusy(ClusterState state, NodeRef node) {
        refuseIfAny(
                state,
                blockersOf(OperationKind.REMOVE_NODE, state)
                        .and(running -> !running.node().equals(Optional.of(node))));
    }

    public static boolean isBusy(ClusterState state, OperationKind arriving) {
        return state.works().stream().anyMatch(blockersOf(arriving, state));
    }

    /** A new member is no operation, but would disturb an upgrade as a removal does. */
    public static void refuseAdmissionIfBusy(ClusterState state) {
        refuseIfAny(state, state::switchesNodes);
    }

    /** A kind that is not listed is an error, and never free to go on. */
    public static Predicate<ClusterOperation> blockersOf(OperationKind arriving, ClusterState state) {
        return switch (arriving) {
            case ENABLE_RING -> running -> true;
            case UPGRADE -> running -> running.kind() != OperationKind.START_MAINTENANCE;
            case MAINTENANCE ->
                running -> running.kind() != OperationKind.START_MAINTENANCE
                        && running.kind() != OperationKind.MAINTENANCE;
            case UNINSTALL -> running -> running.kind() != OperationKind.UNINSTALL;
            case JOIN, REPAIR_RING, RECOVER_RING -> ClusterOperation::holdsRing;
            case REMOVE_NODE -> running -> state.switchesNodes(running) || running.kind() == OperationKind.MAINTENANCE;
            case SETTINGS, RECOVER, PAUSE, RESUME, ROLLBACK, FINALISE, START_MAINTENANCE -> running -> false;
            default -> throw new IllegalStateException("No rule says what stands in the way of " + arriving);
        };
    }

    private static void refuseIfAny(ClusterState state, Predicate<ClusterOperation> blockers) {
        state.works().stream().filter(blockers).findFirst().ifPresent(running -> {
            throw running.busy().exception();
        });
    }
}
