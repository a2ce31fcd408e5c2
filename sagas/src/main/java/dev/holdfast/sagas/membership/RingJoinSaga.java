package dev.holdfast.sagas.membership;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.RING;
import static dev.holdfast.sagas.membership.RingObstacles.ANSWERED;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.flow.Flow;

/**
 * Gives a member a seat in the ring. The voters list it and reload first. If it then does not start, they drop it again before its
 * corosync is stopped.
 */
public final class RingJoinSaga {
    // spotless:off
    public static final Flow<ClusterRun> FLOW = flow(
        when(RingJoinSaga::needsVote,
            step(CHECK_RING,      ANSWERED, atMost(RING), undoneBy(Undo.TAKE_SEAT_BACK), undoneBy(
                                                              step(WRITE_RING,   ANSWERED, atMost(RING)),
                                                              step(RELOAD_RING,  ANSWERED, atMost(RING)),
                                                              step(WIPE_LEAVER,  ANSWERED, atMost(RING)),
                                                              step(CONFIRM_RING, ANSWERED, atMost(RING)))),
            when(RingJoinSaga::ringHasSeats,
                step(WRITE_RING,  ANSWERED, atMost(RING)),
                step(RELOAD_RING, ANSWERED, atMost(RING))),
            step(START_VOTER,     ANSWERED, atMost(RING))),
        step(CONFIRM_RING,        ANSWERED, atMost(RING)));
    // spotless:on

    private RingJoinSaga() {}

    /** A member that takes over a ghost's seat was a voter all along. */
    private static boolean needsVote(ClusterRun run) {
        return !run.state().votes(run.operation().node().orElseThrow().id());
    }

    private static boolean ringHasSeats(ClusterRun run) {
        return !requireNonNull(run.state().ring()).config().seats().isEmpty();
    }
}
