package dev.holdfast.commands.summary;

import dev.holdfast.commands.backup.StandbyInfo;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.scrub.ScrubResult;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one summary of a volume, which the HTTP API, {@code holdfast.state} and the audit all give. {@code waitingOn},
 * {@code usedBytes}, {@code io} and a replica's {@code progress} come from no event, so only a live read of a volume has them.
 *
 * @param revision with the ID, makes up the {@code ETag}
 * @param conditions why it is not healthy
 * @param waitingOn why a repair that the volume needs has not started
 * @param snapshotCount also counts those that are being taken or deleted
 * @param snapshots those that are ready, oldest first
 * @param lastScrub the last one that got to the end
 * @param standby absent unless it follows another volume's backups
 * @param usedBytes what the largest in-sync replica takes on its disk, with its snapshots
 * @param io over the last second, while it is attached and its node reports
 */
@TypeName("volume.state")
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
        List<SnapshotName> snapshots,
        List<Schedule> schedules,
        VolumeKind kind,
        Limits limits,
        @Nullable ScrubResult lastScrub,
        @Nullable StandbyInfo standby,
        @Nullable Size usedBytes,
        @Nullable IoRates io) {
    /** A server of 0.3.0 sends none of these. */
    public VolumeInfo {
        conditions = Objects.requireNonNullElse(conditions, List.of());
        snapshots = Objects.requireNonNullElse(snapshots, List.of());
        limits = Objects.requireNonNullElse(limits, Limits.NONE);
    }

    public VolumeInfo withMeasurements(@Nullable Size used, @Nullable IoRates rates) {
        return with(standby, used, rates);
    }

    /** For a standby whose target cannot be read, which no event tells. */
    public VolumeInfo withTargetTrouble(String trouble) {
        return with(standby == null ? null : standby.troubled(trouble), usedBytes, io);
    }

    private VolumeInfo with(@Nullable StandbyInfo following, @Nullable Size used, @Nullable IoRates rates) {
        return new VolumeInfo(
                name,
                id,
                revision,
                labels,
                sizeBytes,
                requestedSizeBytes,
                replicaCount,
                nodeTags,
                state,
                health,
                conditions,
                epoch,
                attachment,
                replicas,
                waitingOn,
                createdAt,
                from,
                snapshotCount,
                snapshots,
                schedules,
                kind,
                limits,
                lastScrub,
                following,
                used,
                rates);
    }

    /** For telling whether a volume has changed: its measurements move by themselves. */
    public VolumeInfo withoutMeasurements() {
        return withMeasurements(null, null);
    }

    public VolumeSpec spec() {
        return new VolumeSpec(sizeBytes, replicaCount, labels, nodeTags, kind, limits);
    }

    /** The node of a local volume. */
    public Optional<NodeName> home() {
        return replicas.stream()
                .filter(replica -> kind == VolumeKind.LOCAL)
                .map(ReplicaInfo::node)
                .findFirst();
    }

    /** The request that the server takes for a repeat of the one that created it. */
    public VolumeRequest request() {
        return new VolumeRequest(
                sizeBytes,
                replicaCount,
                labels,
                nodeTags,
                from,
                kind,
                home().orElse(null),
                limits.any() ? limits : null);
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
