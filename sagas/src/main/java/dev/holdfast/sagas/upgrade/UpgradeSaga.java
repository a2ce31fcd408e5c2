package dev.holdfast.sagas.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.ClusterCommand.FailGate;
import dev.holdfast.commands.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.sagas.membership.DrainSaga;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Upgrades the nodes, one at a time: switch the agent, which starts a new replica server beside the old; reconfigure
 * the node's volumes a few at a time, which moves each over in one short pause; pass the health gate; stop the old
 * server. A step that fails or takes too long has the upgrade rolled back, by the same steps without the gate.
 */
public final class UpgradeSaga {
    /** A reconfigure holds its volume's I/O, and more at once would each take longer. */
    private static final int AT_ONCE = 2;

    /** Added to the gate's time for each volume that has to be reconfigured. */
    private static final Duration PER_VOLUME = Duration.ofSeconds(5);

    private UpgradeSaga() {}

    public static void next(ClusterSnapshot site, ClusterOperation work, Moves moves) {
        Upgrade upgrade = site.cluster().latestUpgrade().orElseThrow();
        if (work.kind() == OperationKind.UPGRADE && !upgrade.goesForward()) {
            moves.waitOn(work.id(), "its rollback");
            return;
        }
        NodeRef node = upgrade.current();
        boolean removed = node != null && !site.cluster().members().contains(node);
        List<String> obstacles = removed ? List.of() : obstacles(site, work, upgrade, moves);
        Optional<String> relapse = removed ? Optional.empty() : relapse(site, work, upgrade);
        if (relapse.isPresent()) {
            moves.send(new FailGate(work.id(), work.lastEvent(), relapse.get(), site.reachable()), work.elsewhere());
        } else if (obstacles.isEmpty()) {
            moves.advance(work, site.reachable());
        } else if (hasFailed(site, work, upgrade)) {
            moves.send(
                    new FailGate(
                            work.id(),
                            work.lastEvent(),
                            "After " + upgrade.plan().gateSeconds() + " s it still waited on "
                                    + Moves.summary(obstacles) + ".",
                            site.reachable()),
                    work.elsewhere());
        } else {
            moves.waitOn(work.id(), obstacles);
            if (!upgrade.goesForward()
                    && node != null
                    && site.isGone(node)
                    && (work.step() == Step.REPLACE_ENGINES
                            || !site.cluster().awaited(work).isEmpty())) {
                // The cluster turns to another node, if there is one to turn to.
                moves.advance(work, site.reachable());
            }
        }
    }

    /** The volumes that are not healthy, apart from the exceptions. */
    static List<ClusterSnapshot.VolumeStatus> unhealthy(ClusterSnapshot site, Collection<VolumeId> except) {
        return site.volumes().stream()
                .filter(volume ->
                        volume.exists() && volume.facts().health() != Health.HEALTHY && !except.contains(volume.id()))
                .toList();
    }

    private static List<String> obstacles(ClusterSnapshot site, ClusterOperation work, Upgrade upgrade, Moves moves) {
        NodeRef node = upgrade.current();
        return switch (requireNonNull(work.step())) {
            case REPLACE_ENGINES -> replaceEngines(site, work, upgrade, moves);
            case AWAIT_HEALTH ->
                Stream.concat(
                                Stream.ofNullable(node)
                                        .filter(current -> !site.isReachable(current))
                                        .map(current -> current + " to be reachable"),
                                unhealthy(site, upgrade.plan().except()).stream()
                                        .map(volume -> volume.name() + " to be healthy"))
                        .toList();
            case AWAIT_RESUME -> resumption(site, upgrade);
            case REPLACE_NODE ->
                Optional.ofNullable(node)
                        .flatMap(current -> site.cluster().removalOf(current.id()))
                        .map(removal -> removal(site, removal))
                        .stream()
                        .toList();
            default ->
                site.cluster().awaited(work).stream()
                        .map(silent -> silent
                                + (site.isGone(silent) && !(upgrade.goesForward() && work.step() == Step.SWITCH_AGENT)
                                        ? " to return, or to be removed"
                                        : " to finish " + TypeNames.spell(requireNonNull(work.step()))))
                        .toList();
        };
    }

    /** What the preflight would have refused may have begun during the pause. */
    private static List<String> resumption(ClusterSnapshot site, Upgrade upgrade) {
        if (upgrade.state() == Upgrade.State.PAUSED) {
            return List.of("'holdfast upgrade resume'");
        }
        return site.membershipChanges().stream()
                .filter(change -> upgrade.inPlace())
                .map(change -> "the " + change + " to end, or to be cancelled")
                .toList();
    }

    private static String removal(ClusterSnapshot site, ClusterOperation removal) {
        NodeRef node = removal.removal().node();
        List<String> left = removal.step() == Step.DRAIN ? DrainSaga.left(site, node) : List.of();
        return "the removal of " + node + ", " + removal.id()
                + (left.isEmpty() ? "" : ", which waits on " + Moves.summary(left));
    }

    private static List<String> replaceEngines(
            ClusterSnapshot site, ClusterOperation work, Upgrade upgrade, Moves moves) {
        NodeRef node = requireNonNull(upgrade.current());
        Map<VolumeId, Epoch> behind = upgrade.behind().stream()
                .collect(Collectors.toMap(
                        NodeOutcome.Behind::volumeId, NodeOutcome.Behind::epoch, (first, second) -> first));
        List<ClusterSnapshot.VolumeStatus> left = site.volumes().stream()
                .filter(volume -> behind.containsKey(volume.id())
                        && (volume.changing() || isOld(volume, requireNonNull(behind.get(volume.id())))))
                .toList();
        long busy = left.stream()
                .filter(volume -> volume.changing() && canRefresh(site, volume))
                .count();
        left.stream()
                .filter(volume -> !volume.changing() && site.isReachable(node) && canRefresh(site, volume))
                .limit(Math.max(0, AT_ONCE - busy))
                .forEach(volume -> moves.send(
                        new RefreshEngine(volume.id(), volume.epoch(), node, upgrade.goalOf(node)), work.elsewhere()));
        return left.stream()
                .map(volume -> "a new engine for " + volume.name()
                        + Stream.concat(Stream.of(node), needed(volume))
                                .filter(site::isGone)
                                .findFirst()
                                .map(absent -> ", which needs " + absent + " to return, or to be removed")
                                .orElse(""))
                .toList();
    }

    private static boolean isOld(ClusterSnapshot.VolumeStatus volume, Epoch behind) {
        return !behind.isBefore(volume.epoch())
                && (volume.facts().attachedTo() != null || volume.facts().repairHost() != null);
    }

    /** A reconfigure holds I/O until each of these agents has answered, and drops a replica whose agent does not. */
    private static boolean canRefresh(ClusterSnapshot site, ClusterSnapshot.VolumeStatus volume) {
        return needed(volume).allMatch(site::isReachable);
    }

    private static Stream<NodeRef> needed(ClusterSnapshot.VolumeStatus volume) {
        return Stream.concat(Stream.ofNullable(volume.facts().attachedTo()), volume.facts().inSyncNodes().stream());
    }

    /** An agent on trial that ends is replaced by the last release's, so the node is seen to run that again. */
    private static Optional<String> relapse(ClusterSnapshot site, ClusterOperation work, Upgrade upgrade) {
        boolean onTrial =
                upgrade.goesForward() && (work.step() == Step.REPLACE_ENGINES || work.step() == Step.AWAIT_HEALTH);
        return Optional.ofNullable(upgrade.current())
                .flatMap(site::status)
                .filter(node -> onTrial && !node.runs(upgrade.plan().version()))
                .map(node -> "The new agent of " + node.node() + " ended, and the node went back to " + node.version()
                        + ".");
    }

    private static boolean hasFailed(ClusterSnapshot site, ClusterOperation work, Upgrade upgrade) {
        Duration patience = Duration.ofSeconds(upgrade.plan().gateSeconds())
                .plus(PER_VOLUME.multipliedBy(
                        work.step() == Step.REPLACE_ENGINES ? upgrade.behind().size() : 0));
        return upgrade.goesForward()
                && work.step() != Step.AWAIT_RESUME
                && work.step() != Step.REPLACE_NODE
                && site.isOverdue(work, patience);
    }
}
