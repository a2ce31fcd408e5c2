package dev.holdfast.sagas.scrub;

import dev.holdfast.commands.VolumeCommand.StartScrub;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.volume.ScrubsView;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Picks the volumes that are due for a scrub, the longest overdue first. Each node takes part in one at a time. */
public final class ScrubPlanner {
    private static final Duration RETRY_PAUSE = Duration.ofHours(1);

    private ScrubPlanner() {}

    /** Nothing starts while the cluster is being changed, nor on a node that a repair is using. */
    public static List<StartScrub> plan(
            Instant now, ClusterSummary cluster, List<NodeView> nodes, List<VolumeView> volumes) {
        if (!cluster.state().works().isEmpty()) {
            return List.of();
        }
        return plan(
                now,
                cluster.settings(),
                nodes.stream().filter(NodeView::reachable).map(NodeView::node).toList(),
                volumes);
    }

    static List<StartScrub> plan(Instant now, Settings settings, List<NodeRef> reachable, List<VolumeView> volumes) {
        if (settings.scrubEveryDays() == 0) {
            return List.of();
        }
        Set<NodeRef> free = new HashSet<>(reachable);
        volumes.stream()
                .filter(volume -> volume.scrubs().running() != null
                        || volume.repairs().running().isPresent())
                .forEach(volume -> volume.replicas()
                        .forEach(replica -> free.remove(replica.placement().node())));
        Function<VolumeView, Instant> dueAt = volume -> dueAt(volume, Duration.ofDays(settings.scrubEveryDays()));
        List<StartScrub> scrubs = new ArrayList<>();
        for (VolumeView volume : volumes.stream()
                .filter(ScrubPlanner::isReady)
                .sorted(Comparator.comparing(dueAt))
                .toList()) {
            if (!dueAt.apply(volume).isAfter(now) && free.containsAll(volume.nodesInUse())) {
                volume.nodesInUse().forEach(free::remove);
                scrubs.add(new StartScrub(
                        volume.id(),
                        Size.mebibytes(settings.scrubMiBPerSecond()).bytes()));
            }
        }
        return scrubs;
    }

    private static boolean isReady(VolumeView volume) {
        return !volume.spec().local()
                && (volume.state() == VolumeState.ATTACHED || volume.state() == VolumeState.DETACHED)
                && volume.health() != Health.FAULTED
                && volume.scrubs().running() == null
                && volume.repairs().busyWith().isEmpty()
                && volume.replicas().size() >= volume.spec().replicaCount()
                && volume.replicas().stream()
                        .allMatch(replica -> replica.state() == ReplicaState.IN_SYNC && !replica.resyncing());
    }

    /** A dispute that no scrub has looked at may be settled by a stored hash, or by a client's write. */
    private static Instant dueAt(VolumeView volume, Duration period) {
        ScrubsView scrubs = volume.scrubs();
        ScrubsView.Stop stop = scrubs.stop();
        if (stop != null) {
            return stop.at().plus(stop.cancelled() ? period : RETRY_PAUSE);
        }
        Instant last =
                scrubs.last() == null ? volume.createdAt() : scrubs.last().finishedAt();
        Instant disputed = scrubs.disputedSince();
        return disputed != null && (scrubs.last() == null || disputed.isAfter(last)) ? disputed : last.plus(period);
    }
}
