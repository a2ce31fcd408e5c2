package dev.holdfast.api.http;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a drain or a removal would do, as things stand.
 *
 * @param moves the replicas that would be built elsewhere first
 * @param attached the volumes that are attached to the node
 * @param degraded the volumes that would be a replica short until it is rebuilt
 * @param lost the volumes that would lose their last usable replica
 * @param refusals why the request would be refused
 */
public record DeparturePlan(
        NodeName node,
        List<ReplicaMove> moves,
        List<VolumeName> attached,
        List<VolumeName> degraded,
        List<VolumeInfo> lost,
        List<Problem> refusals) {
    /** {@code to} is absent if no node can take the replica, and {@code obstacle} then says why. */
    public record ReplicaMove(
            VolumeName volume,
            Size sizeBytes,
            @Nullable NodeName to,
            @Nullable String obstacle) {}
}
