package dev.holdfast.server.runtime.planning;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.DropAbsentReplicas;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.ClusterView;
import dev.holdfast.sagas.planning.Plan;
import dev.holdfast.sagas.planning.RepairPlanner;
import dev.holdfast.sagas.view.ClusterViews;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.node.Inventories;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Sends what the repair planner proposes, and remembers what the other repairs wait for. */
@Singleton
public final class RepairScheduler {
    private static final Logger LOG = Logger.getLogger(RepairScheduler.class);

    private final ViewReader views;
    private final CommandSender commands;
    private final Liveness liveness;
    private final Inventories inventories;
    private final Ids ids;
    private final Peers peers;
    private volatile Map<VolumeId, String> waiting = Map.of();

    RepairScheduler(
            ViewReader views,
            CommandSender commands,
            Liveness liveness,
            Inventories inventories,
            Ids ids,
            Peers peers) {
        this.peers = peers;
        this.inventories = inventories;
        this.views = views;
        this.commands = commands;
        this.liveness = liveness;
        this.ids = ids;
    }

    /** Why a repair that the volume needs has not started. */
    public Optional<String> waitingOn(VolumeId volume) {
        return Optional.ofNullable(waiting.get(volume));
    }

    public void plan() {
        Plan plan = RepairPlanner.plan(views.read(this::needingThought), ids);
        waiting = plan.waiting();
        if (!peers.leads()) {
            return; // It has planned only to be able to say what a volume waits for.
        }
        for (VolumeCommand command : plan.commands()) {
            // A node that was away before a restart has to be given the chance to call first.
            if (command instanceof DropAbsentReplicas && !liveness.hasListenedLongEnough()) {
                continue;
            }
            try {
                commands.send(command, Origin.of(Actor.HOLDFAST));
            } catch (RuntimeException e) {
                LOG.warnf("Could not send %s: %s", command, e);
            }
        }
    }

    private ClusterView needingThought(Views current) {
        ClusterSummary cluster = current.cluster().orElseThrow();
        List<NodeView> nodes = current.nodes();
        Map<VolumeId, VolumeView> volumes = new LinkedHashMap<>();
        current.volumesNeedingAttention().forEach(volume -> volumes.put(volume.id(), volume));
        List<NodeId> leaving = nodes.stream()
                .filter(node -> !node.reachable()
                        || ClusterViews.intakeOf(node, cluster.state()) == ClusterView.Intake.DRAINING)
                .map(node -> node.node().id())
                .toList();
        current.volumesOnAny(leaving).forEach(volume -> volumes.putIfAbsent(volume.id(), volume));
        return ClusterViews.of(Instant.now(), cluster, nodes, List.copyOf(volumes.values()), inventories::usageOf);
    }
}
