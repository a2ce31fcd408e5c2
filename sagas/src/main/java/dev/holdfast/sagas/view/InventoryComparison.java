package dev.holdfast.sagas.view;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Difference.MissingReplica;
import dev.holdfast.commands.volume.Difference.OrphanReplica;
import dev.holdfast.commands.volume.Difference.ReturnedReplica;
import dev.holdfast.commands.volume.Difference.StrayProcesses;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares what a node holds with the views.  */
public final class InventoryComparison {
    private InventoryComparison() {}

    /** {@code volumes} has those with a replica on the node, and those that the inventory names. */
    public static List<Difference> between(NodeId node, Inventory inventory, Collection<VolumeView> volumes) {
        Set<ReplicaId> held = inventory.replicas().stream()
                .map(Inventory.HeldReplica::replicaId)
                .collect(Collectors.toSet());
        Set<ReplicaId> recorded = new HashSet<>();
        Set<AttachmentId> attachments = new HashSet<>();
        List<Difference> differences = new ArrayList<>();
        for (VolumeView volume : volumes) {
            Optional.ofNullable(volume.attachment()).ifPresent(attachment -> attachments.add(attachment.id()));
            Optional.ofNullable(volume.repairs().host()).ifPresent(host -> attachments.add(host.attachmentId()));
            for (ReplicaView replica : volume.replicas()) {
                if (replica.placement().node().id().equals(node)) {
                    recorded.add(replica.id());
                    if (replica.state() == ReplicaState.IN_SYNC && !held.contains(replica.id())) {
                        differences.add(new MissingReplica(volume.id(), replica.id()));
                    } else if (replica.state() == ReplicaState.IN_SYNC && volume.health() == Health.FAULTED) {
                        differences.add(new ReturnedReplica(volume.id(), replica.id()));
                    }
                }
            }
        }
        inventory.replicas().stream()
                .filter(replica -> !recorded.contains(replica.replicaId()))
                .forEach(replica ->
                        differences.add(new OrphanReplica(replica.volumeId(), replica.replicaId(), replica.path())));
        inventory.attachments().stream()
                .filter(attachment -> !attachments.contains(attachment.attachmentId()))
                .forEach(attachment ->
                        differences.add(new StrayProcesses(attachment.volumeId(), attachment.attachmentId())));
        return differences;
    }
}
