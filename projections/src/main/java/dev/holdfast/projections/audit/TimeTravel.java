package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.audit.PastState.PastCluster;
import dev.holdfast.projections.audit.PastState.PastOperation;
import dev.holdfast.projections.audit.PastState.PastUpgrade;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.MemoryViews;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeSummaries;
import dev.holdfast.projections.volume.VolumeView;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Folds the views as they stood at some point. A volume takes its own events; a node or the cluster takes all that came before. */
public final class TimeTravel {
    private TimeTravel() {}

    /** With neither a volume nor a node, the whole cluster. */
    public static PastState to(Trail trail, @Nullable VolumeName volume, @Nullable NodeName node, AsOf at) {
        if (volume != null && node != null) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "Both a volume and a node are named.", "Name one, or neither for the whole cluster.");
        }
        return volume != null ? volume(trail, volume, at) : node != null ? node(trail, node, at) : cluster(trail, at);
    }

    private static PastState volume(Trail trail, VolumeName name, AsOf at) {
        Trail.Mark mark = at.in(trail);
        MemoryViews views = new MemoryViews();
        // An earlier holder that a recovery has renamed goes on under its new name, so its view stops short here.
        Deque<String> holders = new ArrayDeque<>();
        trail.scan(Search.of(name), mark.position(), logged -> {
            views.apply(logged);
            if (VolumeHistory.takesTheName(logged.event())) {
                holders.push(logged.aggregateId());
            }
        });
        List<VolumeView> found = Surroundings.of(views).volumes().stream()
                .filter(volume -> volume.id().value().equals(holders.peek()))
                .toList();
        if (found.isEmpty()) {
            throw absent(RefusalCode.VOLUME_NOT_FOUND, "volume " + name, mark);
        }
        Reachability nodes = new Reachability(trail, mark.position());
        nodes.advanceTo(mark.position(), unused -> {});
        return state(
                mark,
                new Hindsight(trail, at, mark),
                null,
                List.of(),
                nodes.unreachable(),
                found,
                views.all(OperationView.class));
    }

    /** With the volumes that had a replica or their attachment on it, and the operations of all of these. */
    private static PastState node(Trail trail, NodeName name, AsOf at) {
        Trail.Mark mark = at.in(trail);
        MemoryViews views = fold(trail, mark);
        Surroundings around = Surroundings.of(views);
        NodeView node = around.node(name).orElseThrow(() -> absent(RefusalCode.NODE_NOT_FOUND, "node " + name, mark));
        List<VolumeView> volumes = around.volumes().stream()
                .filter(volume -> (volume.attachment() != null
                                && volume.attachment().node().equals(node.node()))
                        || volume.replicas().stream()
                                .anyMatch(replica -> replica.placement().node().equals(node.node())))
                .toList();
        List<OperationView> operations = views.all(OperationView.class).stream()
                .filter(operation -> operation.header().targetType() == AggregateType.VOLUME
                        ? volumes.stream()
                                .anyMatch(volume -> volume.id()
                                        .value()
                                        .equals(operation.header().targetId()))
                        : operation.header().target().equals(name.value()))
                .toList();
        return state(
                mark,
                new Hindsight(trail, at, mark),
                around,
                List.of(node),
                UnreachableNodes.among(around.nodes()),
                volumes,
                operations);
    }

    private static PastState cluster(Trail trail, AsOf at) {
        Trail.Mark mark = at.in(trail);
        MemoryViews views = fold(trail, mark);
        Surroundings around = Surroundings.of(views);
        return state(
                mark,
                new Hindsight(trail, at, mark),
                around,
                around.nodes(),
                UnreachableNodes.among(around.nodes()),
                around.volumes(),
                views.all(OperationView.class));
    }

    private static MemoryViews fold(Trail trail, Trail.Mark mark) {
        MemoryViews views = new MemoryViews();
        trail.scan(Search.ALL, mark.position(), views::apply);
        return views;
    }

    private static PastState state(
            Trail.Mark mark,
            Hindsight hindsight,
            @Nullable Surroundings around,
            List<NodeView> nodes,
            UnreachableNodes unreachable,
            List<VolumeView> volumes,
            List<OperationView> operations) {
        ControlPlaneOutage outage = hindsight.outage().map(Hindsight::outageOf).orElse(null);
        return new PastState(
                mark.position(),
                mark.time(),
                outage,
                around == null ? null : present(around.cluster(), around.nodes()),
                nodes.stream()
                        .map(node ->
                                node.summary(requireNonNull(around).cluster().state()))
                        .sorted(Comparator.comparing(node -> node.name().value()))
                        .toList(),
                volumes.stream()
                        .map(volume ->
                                VolumeSummaries.of(new VolumeHealth(hindsight.correct(volume), unreachable, outage)))
                        .sorted(Comparator.comparing(volume -> volume.name().value()))
                        .toList(),
                operations.stream().map(TimeTravel::present).toList());
    }

    private static PastCluster present(ClusterSummary cluster, List<NodeView> nodes) {
        ClusterState state = cluster.state();
        Quorum quorum = state.quorum(nodes.stream()
                .filter(NodeView::reachable)
                .map(node -> node.node().id())
                .toList());
        return new PastCluster(
                cluster.id(),
                cluster.settings(),
                state.installation().state(),
                state.members().stream().map(NodeRef::name).toList(),
                quorum.votes(),
                quorum.needed(),
                quorum.quorate(),
                state.latestUpgrade()
                        .map(upgrade -> new PastUpgrade(
                                upgrade.id(), upgrade.plan().version().toString(), upgrade.state()))
                        .orElse(null));
    }

    private static PastOperation present(OperationView operation) {
        OperationView.Header header = operation.header();
        return new PastOperation(
                header.id(),
                header.kind(),
                header.target(),
                header.actor(),
                header.note(),
                operation.waitingOn().orElse(null),
                header.startedAt());
    }

    private static RefusedException absent(RefusalCode code, String what, Trail.Mark mark) {
        return code.exception(
                "There was no " + what + " at position " + mark.position() + " (" + TimeSpan.show(mark.time()) + ").",
                "See when there was one with 'holdfast why " + what + "'.");
    }
}
