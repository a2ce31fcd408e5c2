package dev.holdfast.server.runtime.io;

import dev.holdfast.api.agent.AgentProtocol.VolumePolicy;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.views.ChangedVolumes;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The limits of the volumes that are attached to each node. Nodes ask every second, so a volume is read again only after an event of its
 * own. It never waits for the views: an answer that is out of date is put right by the next.
 */
@Singleton
final class AttachedPolicies {
    private record Answer(long position, Map<VolumeId, VolumePolicy> policies) {}

    private final ViewReader views;
    private final ChangedVolumes changes;
    private final Map<NodeId, Answer> answers = new ConcurrentHashMap<>();

    AttachedPolicies(ViewReader views, ChangedVolumes changes) {
        this.views = views;
        this.changes = changes;
    }

    /** It leaves out those that are not attached to the node. */
    Map<VolumeId, VolumePolicy> among(NodeId node, Set<VolumeId> volumes) {
        long position = views.known();
        Answer last = answers.getOrDefault(node, new Answer(position, Map.of()));
        Map<VolumeId, VolumePolicy> policies = new HashMap<>(last.policies());
        policies.keySet().retainAll(volumes);
        if (!policies.isEmpty() && last.position() < position) {
            changes.between(last.position(), position).forEach(change -> policies.remove(change.volumeId()));
        }
        List<VolumeId> unknown =
                volumes.stream().filter(id -> !policies.containsKey(id)).toList();
        if (!unknown.isEmpty()) {
            for (VolumeView volume : views.peek(current -> current.volumes(unknown))) {
                VolumeView.AttachmentView attachment = volume.attachment();
                if (attachment != null && attachment.node().id().equals(node)) {
                    policies.put(
                            volume.id(),
                            new VolumePolicy(volume.id(), volume.spec().limits(), attachment.heldSince() != null));
                }
            }
        }
        answers.put(node, new Answer(position, policies));
        return policies;
    }
}
