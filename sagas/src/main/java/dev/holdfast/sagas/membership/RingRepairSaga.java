package dev.holdfast.sagas.membership;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.RING;
import static dev.holdfast.sagas.membership.RingObstacles.ANSWERED;
import static java.util.Objects.requireNonNull;

import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.flow.Flow;

/** Brings every voter to the recorded ring. A repair drops one ghost in each round. A recovery drops at once the seats that it was given. */
public final class RingRepairSaga {
    // spotless:off
    public static final Flow<ClusterRun> FLOW = flow(
        repeatWhile(RingRepairSaga::hasRoundToGo,
            step(CHECK_RING,   ANSWERED, atMost(RING)),
            step(WRITE_RING,   ANSWERED, atMost(RING)),
            step(RELOAD_RING,  ANSWERED, atMost(RING)),
            step(CONFIRM_RING, ANSWERED, atMost(RING))));
    // spotless:on

    private RingRepairSaga() {}

    private static boolean hasRoundToGo(ClusterRun run) {
        return run.step() == null
                || !requireNonNull(run.state().ring()).config().ghosts().isEmpty();
    }
}
