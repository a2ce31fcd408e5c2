package dev.holdfast.sagas.request;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.EndMaintenance;
import dev.holdfast.commands.ClusterCommand.StartMaintenance;
import dev.holdfast.commands.NodeCommand.AssignZone;
import dev.holdfast.commands.NodeCommand.ReclaimNode;
import dev.holdfast.commands.NodeCommand.RequireNodeRevision;
import dev.holdfast.commands.NodeCommand.SetCordon;
import dev.holdfast.commands.NodeCommand.StartDrain;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.ViewQueries;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests about a node whose agent has called. {@link NodeRemoval} has the one that ends its membership. */
public record NodeRequests(ViewQueries views, NodeRef node, IfMatch ifMatch) {
    public Intent assignZone(@Nullable Tag zone) {
        return Intent.send(new AssignZone(node.id(), zone, ifMatch.on(node.id())));
    }

    public Intent setCordon(boolean cordoned) {
        if (!cordoned) {
            refuseIfRemoving(views, node);
        }
        return Intent.send(new SetCordon(node.id(), cordoned, ifMatch.on(node.id())));
    }

    public Intent drain() {
        ClusterState cluster = views.cluster().orElseThrow().state();
        cluster.works().stream().filter(cluster::switchesNodes).findFirst().ifPresent(operation -> {
            throw operation.busy().exception();
        });
        refuseIfDowntimeAllowed(views, node);
        return Intent.send(new StartDrain(node.id(), ifMatch.on(node.id())));
    }

    /** {@code except} names the volumes that may be unusable while the node is down. */
    public Intent startMaintenance(List<VolumeName> except) {
        return toCluster(new StartMaintenance(node.id(), idsOf(views, except)));
    }

    public Intent endMaintenance() {
        return toCluster(new EndMaintenance(node.id()));
    }

    public static List<VolumeId> idsOf(ViewQueries views, List<VolumeName> names) {
        return names.stream().map(name -> Lookups.volume(views, name).id()).toList();
    }

    /** {@code offer} is that of the agent that waits to become the node, if one does. */
    public Intent reclaim(@Nullable ReclaimOffer offer, String code) {
        refuseIfRemoving(views, node);
        if (offer == null) {
            throw RefusalCode.CONFIRMATION_REQUIRED.exception(
                    "No agent waits to become " + node + ".",
                    "Start one with --name " + node + ", a join token and the node's old --disk.");
        } else if (!code.equalsIgnoreCase(offer.code())) {
            throw RefusalCode.CONFIRMATION_REQUIRED.exception(
                    (code.isEmpty() ? "" : "That is not the waiting agent's code. ") + offer.describe(node)
                            + " Confirming gives it the node's replicas, and shuts the old data directory out for good.",
                    "If that agent's log has the same code, run: " + offer.command(node));
        }
        return Intent.send(new ReclaimNode(node.id(), offer.address(), ifMatch.on(node.id())));
    }

    private Intent toCluster(ClusterCommand command) {
        return Intent.send(new RequireNodeRevision(node.id(), ifMatch.on(node.id())), command);
    }

    static void refuseIfDowntimeAllowed(ViewQueries views, NodeRef node) {
        ClusterState cluster = views.cluster().orElseThrow().state();
        if (cluster.maintenanceOf(node.id())
                .filter(ClusterOperation::allowsDowntime)
                .isPresent()) {
            throw RefusalCode.NODE_LEAVING.exception(
                    node + " is in maintenance.",
                    "Wait until it is back, or run 'holdfast node maintenance " + node + " --end'.");
        }
    }

    static void refuseIfRemoving(ViewQueries views, NodeRef node) {
        views.cluster().orElseThrow().state().removalOf(node.id()).ifPresent(removal -> {
            throw RefusalCode.NODE_LEAVING.exception(
                    node + " is being removed.", "Use another node, or cancel " + removal.id() + ".");
        });
    }
}
