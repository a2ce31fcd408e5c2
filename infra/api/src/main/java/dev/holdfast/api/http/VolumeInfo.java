package dev.holdfast.api.http;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A volume.
 *
 * @param revision with the ID, makes up the {@code ETag}
 * @param conditions why it is not healthy
 * @param waitingOn why a repair that the volume needs has not started
 */
public record VolumeInfo(
        VolumeName name,
        VolumeId id,
        long revision,
        Map<String, String> labels,
        Size sizeBytes,
        Size requestedSizeBytes,
        int replicaCount,
        List<Tag> nodeTags,
        VolumeState state,
        Health health,
        List<VolumeCondition> conditions,
        Epoch epoch,
        @Nullable AttachmentInfo attachment,
        List<ReplicaInfo> replicas,
        @Nullable String waitingOn,
        Instant createdAt,
        @Nullable SourceRequest from,
        int snapshotCount,
        List<Schedule> schedules,
        VolumeKind kind) {
    /** A server of 0.2.0 sends neither schedules nor a kind, and one of 0.3.0 no conditions. */
    public VolumeInfo {
        schedules = Objects.requireNonNullElse(schedules, List.of());
        kind = VolumeKind.orReplicated(kind);
        conditions = Objects.requireNonNullElse(conditions, List.of());
    }

    /** {@code uri} is an NBD URI, or the {@code file:} URI of a local volume's mount, from when the attach has succeeded. Its client sees {@code sizeBytes} until the next attach. */
    public record AttachmentInfo(
            AttachmentId id,
            NodeName node,
            @Nullable String uri,
            @Nullable Size sizeBytes) {}

    /** {@code resyncing} marks an in-sync replica that may differ from the others in blocks that were never flushed. {@code unreachableSince} is absent while its node answers. */
    public record ReplicaInfo(
            ReplicaId id,
            NodeName node,
            ReplicaState state,
            boolean resyncing,
            @Nullable Instant unreachableSince,
            @Nullable Progress progress) {}
}
