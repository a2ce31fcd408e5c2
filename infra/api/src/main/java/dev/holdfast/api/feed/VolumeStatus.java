package dev.holdfast.api.feed;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A volume as {@code holdfast.state} gives it: what the events say of it, without live measurements. */
@TypeName("volume.state")
public record VolumeStatus(
        VolumeName name,
        VolumeId id,
        long revision,
        Map<String, String> labels,
        Size sizeBytes,
        int replicaCount,
        List<Tag> nodeTags,
        VolumeState state,
        Health health,
        Epoch epoch,
        @Nullable Attached attachment,
        List<Copy> replicas,
        Instant createdAt,
        @Nullable VolumeKind kind) {
    public record Attached(
            AttachmentId id,
            NodeName node,
            @Nullable String uri,
            @Nullable Size sizeBytes) {}

    public record Copy(
            ReplicaId id,
            NodeName node,
            ReplicaState state,
            boolean resyncing,
            @Nullable Instant unreachableSince) {}
}
