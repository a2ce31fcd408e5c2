package dev.holdfast.sagas.membership;

import static dev.holdfast.commands.operation.Step.AWAIT_CATCH_UP;
import static dev.holdfast.commands.operation.Step.AWAIT_CLEARANCE;
import static dev.holdfast.commands.operation.Step.AWAIT_REPAIRS;
import static dev.holdfast.commands.operation.Step.AWAIT_RETURN;
import static dev.holdfast.commands.operation.Step.AWAIT_SHUTDOWN;
import static dev.holdfast.sagas.flow.Steps.atMost;
import static dev.holdfast.sagas.flow.Steps.flow;
import static dev.holdfast.sagas.flow.Steps.step;
import static dev.holdfast.sagas.flow.Steps.until;
import static dev.holdfast.sagas.flow.Steps.when;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.ClusterSnapshot.VolumeStatus;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.planning.ClusterView.ReplicaFacts;
import java.time.Duration;
import java.util.List;

/**
 * Sees a node through a reboot. The request is an operation of its own, so that its success tells the caller that the node can go
 * down. A replica that cannot catch up is replaced after all, as if it had failed when its node returned.
 */
public final class MaintenanceSaga {
    // spotless:off
    public static final Flow<ClusterRun> START = flow(
        step(AWAIT_CLEARANCE, until(run -> downtime(run).obstacles())));

    public static final Flow<ClusterRun> FLOW = flow(
        step(AWAIT_SHUTDOWN,  until(MaintenanceSaga::down)),
        step(AWAIT_RETURN,    until(MaintenanceSaga::back)),
        step(AWAIT_CATCH_UP,  until(MaintenanceSaga::caughtUp), atMost(MaintenanceSaga::replenishTime)),
        when(run -> !caughtUp(run).isEmpty(),
            step(AWAIT_REPAIRS, until(MaintenanceSaga::caughtUp))));
    // spotless:on

    private MaintenanceSaga() {}

    private static Downtime downtime(ClusterRun run) {
        return new Downtime(
                run.cluster(), node(run), run.operation().clearance().except());
    }

    private static List<String> down(ClusterRun run) {
        return run.cluster().isReachable(node(run))
                ? List.of(node(run) + " to go down, or 'holdfast node maintenance " + node(run) + " --end'")
                : List.of();
    }

    private static List<String> back(ClusterRun run) {
        return run.cluster().isReachable(node(run)) ? List.of() : List.of(node(run) + " to return");
    }

    /** A volume that is degraded for another reason is not waited for. */
    private static List<String> caughtUp(ClusterRun run) {
        NodeRef node = node(run);
        boolean away = !run.cluster().isReachable(node);
        return run.cluster().volumes().stream()
                .filter(volume -> volume.exists()
                        && volume.facts().replicas().stream()
                                .anyMatch(replica -> replica.node().equals(node) && isBehind(volume, replica, away)))
                .map(volume -> volume.name() + " to be healthy"
                        + (away
                                ? ", while " + node + " is unreachable"
                                : volume.waitingOn() == null ? "" : " (" + volume.waitingOn() + ")"))
                .toList();
    }

    private static boolean isBehind(VolumeStatus volume, ReplicaFacts replica, boolean away) {
        Health health = volume.facts().health();
        return replica.state() == ReplicaState.IN_SYNC
                ? away || replica.resyncing() || health == Health.FAULTED
                : health != Health.HEALTHY;
    }

    private static Duration replenishTime(ClusterRun run) {
        return Duration.ofSeconds(run.cluster().view().settings().replenishAfterSeconds());
    }

    private static NodeRef node(ClusterRun run) {
        return run.operation().node().orElseThrow();
    }
}
