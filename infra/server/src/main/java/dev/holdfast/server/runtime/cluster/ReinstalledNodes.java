package dev.holdfast.server.runtime.cluster;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.request.NodeRemoval;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.util.List;

/**
 * A node that comes back with an empty disk has a new identity and its old name. The old node is removed for it,
 * but only once that is unreachable, and never at the price of a volume: its disk may merely be unmounted.
 */
@Singleton
public record ReinstalledNodes(
        ViewReader views, ClusterSnapshotReader snapshots, Liveness liveness, CommandSender commands) {

    /** Returns if the cluster can decide about the newcomer now, and otherwise refuses it, for the moment or for good. */
    public void makeWayFor(NodeRef newcomer) {
        ClusterState cluster = views.read(Views::cluster).orElseThrow().state();
        NodeRef holder = cluster.member(newcomer.name())
                .filter(node -> !node.equals(newcomer))
                .orElse(null);
        if (holder == null
                || cluster.removed().contains(newcomer.id())
                || cluster.member(newcomer.id()).isPresent()) {
            return;
        }
        if (cluster.removalOf(holder.id()).isEmpty()) {
            if (liveness.awaitHeartbeat(holder.id())) {
                return;
            }
            ClusterSnapshot snapshot = views.read(snapshots::withVolumes);
            if (snapshot.isGone(holder)) {
                List<Command> removal = NodeRemoval.ofReinstalled(snapshot, holder);
                Origin origin = Origin.of(Actor.of(newcomer.name()));
                commands.inOwnBatch(() -> commands.requireAll(
                        removal, origin, "It came back with an empty disk, as " + newcomer.id() + "."));
            }
        }
        throw RefusalCode.CLUSTER_BUSY.exception(
                "The name " + holder + " is held by " + holder.id() + ", which is silent.",
                "This node joins as its new incarnation, once that one has been removed.");
    }
}
