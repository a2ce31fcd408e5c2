package dev.holdfast.sagas.upgrade;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Option;
import java.time.Duration;

/**
 * Upgrades the nodes, one at a time. In place, a node's new agent starts a new replica server beside the old, and the old one is
 * stopped only once every volume is healthy on the new. A step that fails or takes too long has the upgrade rolled back.
 */
public final class UpgradeSaga {
    /** Added to the deadline for each volume that has to be reconfigured. */
    private static final Duration PER_VOLUME = Duration.ofSeconds(5);

    private static final Option<ClusterRun> ANSWERED = until(UpgradeObstacles::unanswered);
    private static final Option<ClusterRun> RESUMED = until(UpgradeObstacles::pause);
    private static final Option<ClusterRun> ENGINES_REPLACED = until(EngineReplacement::replace);
    private static final Option<ClusterRun> REMOVAL_ENDED = until(UpgradeObstacles::removal);
    private static final Option<ClusterRun> HEALTHY = until(UpgradeObstacles::illHealth);
    private static final Option<ClusterRun> NO_RELAPSE = failsIf(UpgradeObstacles::relapse);

    // spotless:off
    public static final Flow<ClusterRun> FLOW = flow(
        when(UpgradeSaga::isInPlace,
            step(CHECK_RELEASES,          ANSWERED,         within(UpgradeSaga::gateTime))),
        repeatWhile(UpgradeSaga::hasNodesLeft,
            oneOf(
                inCase(UpgradeSaga::isPaused,
                    step(AWAIT_RESUME,    RESUMED)),
                inCase(UpgradeSaga::isInPlace,
                    step(SWITCH_AGENT,    ANSWERED,         within(UpgradeSaga::gateTime), undoneBy(Undo.ROLL_BACK)),
                    step(REPLACE_ENGINES, ENGINES_REPLACED, within(UpgradeSaga::engineTime), NO_RELAPSE)),
                otherwise(
                    step(REPLACE_NODE,    REMOVAL_ENDED,    undoneBy(Undo.ROLL_BACK)),
                    when(UpgradeSaga::nodeIsStillMember,
                        step(AWAIT_RESUME)))),
            step(AWAIT_HEALTH,            HEALTHY,          within(UpgradeSaga::gateTime), NO_RELAPSE),
            when(UpgradeSaga::nodeIsOnTrial,
                step(SETTLE_RELEASE,      ANSWERED,         within(UpgradeSaga::gateTime))),
            when(UpgradeSaga::nodeWasRemoved,
                step(AWAIT_HEALTH))));
    // spotless:on

    private UpgradeSaga() {}

    private static boolean isInPlace(ClusterRun run) {
        return run.upgrade().inPlace();
    }

    private static boolean isPaused(ClusterRun run) {
        return run.upgrade().state() == Upgrade.State.PAUSED;
    }

    private static boolean hasNodesLeft(ClusterRun run) {
        return !run.state().pendingIn(run.upgrade()).isEmpty();
    }

    private static boolean nodeIsStillMember(ClusterRun run) {
        return run.state().hasMemberUnderWay(run.upgrade());
    }

    private static boolean nodeIsOnTrial(ClusterRun run) {
        return isInPlace(run) && nodeIsStillMember(run);
    }

    /** Its volumes may be a replica short now, so their health is checked afresh before the next node. */
    private static boolean nodeWasRemoved(ClusterRun run) {
        return run.upgrade().current() != null && !nodeIsStillMember(run);
    }

    private static Duration gateTime(ClusterRun run) {
        return Duration.ofSeconds(run.upgrade().plan().gateSeconds());
    }

    private static Duration engineTime(ClusterRun run) {
        return gateTime(run).plus(PER_VOLUME.multipliedBy(run.upgrade().behind().size()));
    }
}
