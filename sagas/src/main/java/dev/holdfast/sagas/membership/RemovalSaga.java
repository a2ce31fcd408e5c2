package dev.holdfast.sagas.membership;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.MOVE_RESOURCES;
import static dev.holdfast.sagas.flow.Timeouts.RING;
import static dev.holdfast.sagas.membership.RingObstacles.ANSWERED;

import dev.holdfast.commands.NodeCommand.CloseNode;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.flow.Flow;
import java.util.List;
import java.util.Optional;

/**
 * Removes a node. Its volumes give it up first. Then its vote goes, and only then is its corosync stopped, so that no moment has a
 * voter that cannot vote. No step needs an answer from the node. Except while the ring is changed, the removal can be cancelled,
 * which leaves the node cordoned.
 */
public final class RemovalSaga {
    // spotless:off
    public static final Flow<ClusterRun> FLOW = flow(
        when(RemovalSaga::drains,
            step(DRAIN,          until(RemovalSaga::drained))),
        step(RELEASE_VOLUMES,    until(RemovalSaga::released)),
        when(ClusterRun::hasRing,
            step(AWAIT_TURN,     until(RemovalSaga::mayLeave)),
            when(RemovalSaga::votes,
                step(STAND_DOWN, ANSWERED, atMost(MOVE_RESOURCES), undoneBy(Undo.RESTART_PACEMAKER)),
                step(CHECK_RING, ANSWERED, atMost(RING)),
                step(WRITE_RING, ANSWERED, atMost(RING))),
            step(RELOAD_RING,    ANSWERED, atMost(RING)),
            step(WIPE_LEAVER,    ANSWERED, atMost(RING)),
            step(CONFIRM_RING,   ANSWERED, atMost(RING))),
        step(DROP_MEMBER,        until(RemovalSaga::released)));
    // spotless:on

    private RemovalSaga() {}

    private static boolean drains(ClusterRun run) {
        return run.operation().removal().drain();
    }

    /** A removal that did not finish has taken the vote already. */
    private static boolean votes(ClusterRun run) {
        return run.state().votes(run.operation().removal().node().id());
    }

    /** A repeat of the request may give up on the drain. */
    private static List<String> drained(ClusterRun run) {
        return cordon(run)
                .orElseGet(() -> drains(run)
                        ? DrainSaga.left(
                                run.cluster(), run.operation().removal().node())
                        : List.of());
    }

    private static List<String> mayLeave(ClusterRun run) {
        return RingObstacles.toLeaving(run.cluster(), run.operation().removal());
    }

    private static List<String> released(ClusterRun run) {
        return cordon(run).orElseGet(() -> VolumeRelease.release(run.cluster(), run.operation(), run.moves()));
    }

    /** A node that is not cordoned would take new replicas as fast as it gives up the old. */
    private static Optional<List<String>> cordon(ClusterRun run) {
        NodeRef node = run.operation().removal().node();
        if (run.cluster()
                .status(node)
                .filter(status -> !status.standing().cordoned())
                .isEmpty()) {
            return Optional.empty();
        }
        run.send(new CloseNode(node.id(), Precondition.NONE));
        return Optional.of(List.of(node + " to be cordoned"));
    }
}
