package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replica's directory says about itself.
 *
 * @param layers the names of its qcow2 files, oldest first
 * @param dirtyFor the attachment whose writes may be unflushed, or null if the last export ended with a confirmed flush
 */
public record ReplicaStamp(
        ClusterId clusterId,
        VolumeId volumeId,
        ReplicaId replicaId,
        Size sizeBytes,
        List<String> layers,
        @Nullable AttachmentId dirtyFor) {
    public ReplicaStamp {
        layers = List.copyOf(layers);
    }

    public static ReplicaStamp fresh(ClusterId cluster, Order.CreateReplica order) {
        return new ReplicaStamp(
                cluster, order.volumeId(), order.replicaId(), order.sizeBytes(), List.of("layer-0.qcow2"), null);
    }

    public boolean isOf(ClusterId cluster, VolumeId volume, ReplicaId replica) {
        return clusterId.equals(cluster) && volumeId.equals(volume) && replicaId.equals(replica);
    }

    public ReplicaStamp dirty(AttachmentId attachment) {
        return new ReplicaStamp(clusterId, volumeId, replicaId, sizeBytes, layers, attachment);
    }

    /** Only for a replica whose export has been withdrawn and whose flush has then been confirmed. */
    public ReplicaStamp flushed() {
        return new ReplicaStamp(clusterId, volumeId, replicaId, sizeBytes, layers, null);
    }
}
