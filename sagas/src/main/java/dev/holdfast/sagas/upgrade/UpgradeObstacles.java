package dev.holdfast.sagas.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.membership.DrainSaga;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the steps of an upgrade and of a rollback wait for, in words. A node that has been removed is not waited for. */
final class UpgradeObstacles {
    private UpgradeObstacles() {}

    static List<String> unanswered(ClusterRun run) {
        Step step = requireNonNull(run.step());
        // An agent that switches is silent for a while.
        boolean restarts = step == Step.SWITCH_AGENT && run.upgrade().goesForward();
        return run.state().awaited(run.operation()).stream()
                .map(node -> node
                        + (run.cluster().isGone(node) && !restarts
                                ? " to return, or to be removed"
                                : " to finish " + TypeNames.spell(step)))
                .toList();
    }

    static List<String> illHealth(ClusterRun run) {
        Upgrade upgrade = run.upgrade();
        NodeRef node = upgrade.current();
        if (node != null && !run.state().hasMemberUnderWay(upgrade)) {
            return List.of();
        }
        return Stream.concat(
                        Stream.ofNullable(node)
                                .filter(current ->
                                        upgrade.inPlace() && !run.cluster().isReachable(current))
                                .map(current -> current + " to be reachable"),
                        unhealthy(run.cluster(), upgrade.plan().except()).stream()
                                .map(volume -> volume.name() + " to be healthy"))
                .toList();
    }

    /** What the preflight would have refused may have begun during the pause. */
    static List<String> pause(ClusterRun run) {
        if (run.upgrade().state() == Upgrade.State.PAUSED) {
            return List.of("'holdfast upgrade resume'");
        }
        return run.cluster().membershipChanges().stream()
                .filter(change -> run.upgrade().inPlace())
                .map(change -> "the " + change + " to end, or to be cancelled")
                .toList();
    }

    static List<String> removal(ClusterRun run) {
        return Optional.ofNullable(run.upgrade().current())
                .flatMap(node -> run.state().removalOf(node.id()))
                .stream()
                .map(removal -> {
                    NodeRef node = removal.removal().node();
                    List<String> left = removal.step() == Step.DRAIN ? DrainSaga.left(run.cluster(), node) : List.of();
                    return "the removal of " + node + ", " + removal.id()
                            + (left.isEmpty() ? "" : ", which waits on " + Runner.summary(left));
                })
                .toList();
    }

    /** An agent on trial that ends is replaced by the last release's, so the node is seen to run that again. */
    static Optional<String> relapse(ClusterRun run) {
        Upgrade upgrade = run.upgrade();
        return Optional.ofNullable(upgrade.current())
                .filter(node -> upgrade.inPlace() && run.state().hasMemberUnderWay(upgrade))
                .flatMap(run.cluster()::status)
                .filter(node -> !node.runs(upgrade.plan().version()))
                .map(node -> "The new agent of " + node.node() + " ended, and the node went back to " + node.version()
                        + ".");
    }

    /** The volumes that are not healthy, apart from the exceptions. */
    static List<ClusterSnapshot.VolumeStatus> unhealthy(ClusterSnapshot cluster, Collection<VolumeId> except) {
        return cluster.volumes().stream()
                .filter(volume ->
                        volume.exists() && volume.facts().health() != Health.HEALTHY && !except.contains(volume.id()))
                .toList();
    }
}
