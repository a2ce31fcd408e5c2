package dev.holdfast.sagas.upgrade;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.flow.Flow;
import java.util.List;

/**
 * Takes the nodes back, by the steps that brought them forward. It checks no health and has no deadlines, since ill health is the
 * usual reason for it. A node that goes away is left, and is started on afresh when the others are done.
 */
public final class RollbackSaga {
    // spotless:off
    public static final Flow<ClusterRun> FLOW = flow(
        repeatWhile(RollbackSaga::hasNodesLeft,
            step(SWITCH_AGENT,        until(RollbackSaga::answeredOrLeft)),
            when(RollbackSaga::nodeIsThere,
                step(REPLACE_ENGINES, until(RollbackSaga::replacedOrLeft))),
            when(RollbackSaga::nodeIsThere,
                step(SETTLE_RELEASE,  until(RollbackSaga::answeredOrLeft)))));
    // spotless:on

    private RollbackSaga() {}

    private static boolean hasNodesLeft(ClusterRun run) {
        boolean settled = run.step() == SETTLE_RELEASE
                && run.state().awaited(run.operation()).isEmpty();
        return run.state().toRollBack(run.upgrade()).stream()
                .anyMatch(node -> !(settled && node.equals(run.upgrade().current())));
    }

    private static boolean nodeIsThere(ClusterRun run) {
        return run.state().hasMemberUnderWay(run.upgrade())
                && run.cluster().isReachable(requireNonNull(run.upgrade().current()))
                && run.state().awaited(run.operation()).isEmpty();
    }

    private static List<String> answeredOrLeft(ClusterRun run) {
        boolean anotherIsUp = run.state().toRollBack(run.upgrade()).stream().anyMatch(run.cluster()::isReachable);
        return nodeIsGone(run) && anotherIsUp ? List.of() : UpgradeObstacles.unanswered(run);
    }

    private static List<String> replacedOrLeft(ClusterRun run) {
        return nodeIsGone(run) ? List.of() : EngineReplacement.replace(run);
    }

    private static boolean nodeIsGone(ClusterRun run) {
        NodeRef node = run.upgrade().current();
        return node != null && run.cluster().isGone(node);
    }
}
