package dev.holdfast.server.runtime.io;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.volume.Limits;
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
final class AttachedLimits {
    private record Answer(long position, Map<VolumeId, Limits> limits) {}

    private final ViewReader views;
    private final ChangedVolumes changes;
    private final Map<NodeId, Answer> answers = new ConcurrentHashMap<>();

    AttachedLimits(ViewReader views, ChangedVolumes changes) {
        this.views = views;
        this.changes = changes;
    }

    /** It leaves out those that are not attached to the node. */
    Map<VolumeId, Limits> among(NodeId node, Set<VolumeId> volumes) {
        long position = views.known();
        Answer last = answers.getOrDefault(node, new Answer(position, Map.of()));
        Map<VolumeId, Limits> limits = new HashMap<>(last.limits());
        limits.keySet().retainAll(volumes);
        if (!limits.isEmpty() && last.position() < position) {
            changes.between(last.position(), position).forEach(change -> limits.remove(change.volumeId()));
        }
        List<VolumeId> unknown =
                volumes.stream().filter(id -> !limits.containsKey(id)).toList();
        if (!unknown.isEmpty()) {
            for (VolumeView volume : views.peek(current -> current.volumes(unknown))) {
                VolumeView.AttachmentView attachment = volume.attachment();
                if (attachment != null && attachment.node().id().equals(node)) {
                    limits.put(volume.id(), volume.spec().limits());
                }
            }
        }
        answers.put(node, new Answer(position, limits));
        return limits;
    }
}
