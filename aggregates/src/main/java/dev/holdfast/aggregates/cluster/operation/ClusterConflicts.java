package dev.holdfast.aggregates.cluster.operation;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.operation.OperationKind;
import java.util.function.Predicate;

/** Which of the cluster's running operations stand in the way of one that arrives. */
public final class ClusterConflicts {
    private ClusterConflicts() {}

    public static void refuseIfBusy(ClusterState state, OperationKind arriving) {
        state.works().stream().filter(blockersOf(arriving, state)).findFirst().ifPresent(running -> {
            throw running.busy().exception();
        });
    }

    public static boolean isBusy(ClusterState state, OperationKind arriving) {
        return state.works().stream().anyMatch(blockersOf(arriving, state));
    }

    /** A new member is no operation, but changes the membership like a removal. */
    public static void refuseAdmissionIfBusy(ClusterState state) {
        refuseIfBusy(state, OperationKind.REMOVE_NODE);
    }

    /** A kind that is not listed is an error, and never free to go on. */
    public static Predicate<ClusterOperation> blockersOf(OperationKind arriving, ClusterState state) {
        return switch (arriving) {
            case UPGRADE, ENABLE_RING -> running -> true;
            case UNINSTALL -> running -> running.kind() != OperationKind.UNINSTALL;
            case JOIN, REPAIR_RING, RECOVER_RING -> ClusterOperation::holdsRing;
            case REMOVE_NODE -> state::switchesNodes;
            case SETTINGS, RECOVER, PAUSE, RESUME, ROLLBACK, FINALISE -> running -> false;
            default -> throw new IllegalStateException("No rule says what stands in the way of " + arriving);
        };
    }
}
