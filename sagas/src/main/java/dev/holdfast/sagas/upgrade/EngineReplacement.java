package dev.holdfast.sagas.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves a node's volumes to the release that its agent has switched to. A reconfigure does that for each, in one short pause. */
final class EngineReplacement {
    /** A reconfigure holds its volume's I/O, and more at once would each take longer. */
    private static final int AT_ONCE = 2;

    private EngineReplacement() {}

    /** Proposes the next reconfigures, and returns what is left. */
    static List<String> replace(ClusterRun run) {
        ClusterSnapshot cluster = run.cluster();
        Upgrade upgrade = run.upgrade();
        if (!run.state().hasMemberUnderWay(upgrade)) {
            return List.of();
        }
        NodeRef node = requireNonNull(upgrade.current());
        Map<VolumeId, Epoch> behind = upgrade.behind().stream()
                .collect(Collectors.toMap(
                        NodeOutcome.Behind::volumeId, NodeOutcome.Behind::epoch, (first, second) -> first));
        List<ClusterSnapshot.VolumeStatus> left = cluster.volumes().stream()
                .filter(volume -> behind.containsKey(volume.id())
                        && (volume.changing() || isOld(volume, requireNonNull(behind.get(volume.id())))))
                .toList();
        long busy = left.stream()
                .filter(volume -> volume.changing() && canRefresh(cluster, volume))
                .count();
        left.stream()
                .filter(volume -> !volume.changing() && cluster.isReachable(node) && canRefresh(cluster, volume))
                .limit(Math.max(0, AT_ONCE - busy))
                .forEach(
                        volume -> run.send(new RefreshEngine(volume.id(), volume.epoch(), node, upgrade.goalOf(node))));
        return left.stream()
                .map(volume -> "a new engine for " + volume.name()
                        + Stream.concat(Stream.of(node), needed(volume))
                                .filter(cluster::isGone)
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
    private static boolean canRefresh(ClusterSnapshot cluster, ClusterSnapshot.VolumeStatus volume) {
        return needed(volume).allMatch(cluster::isReachable);
    }

    private static Stream<NodeRef> needed(ClusterSnapshot.VolumeStatus volume) {
        return Stream.concat(Stream.ofNullable(volume.facts().attachedTo()), volume.facts().inSyncNodes().stream());
    }
}
