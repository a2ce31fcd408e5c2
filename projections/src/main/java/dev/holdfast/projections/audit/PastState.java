package dev.holdfast.projections.audit;

import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How things stood just after the event at {@code position}, which was stamped with {@code time}. Fields are named as in the live API;
 * measurements are not events, and so are missing.
 *
 * @param cluster absent when one volume was asked for
 * @param operations those that were running
 */
public record PastState(
        long position,
        Instant time,
        @Nullable PastCluster cluster,
        List<PastNode> nodes,
        List<PastVolume> volumes,
        List<PastOperation> operations) {
    /** {@code upgrade} is the latest attempt, if there was one. */
    public record PastCluster(
            ClusterId id,
            Settings settings,
            InstallationState state,
            List<NodeName> members,
            int expectedVotes,
            int quorum,
            boolean quorate,
            @Nullable PastUpgrade upgrade) {}

    public record PastUpgrade(OperationId id, String version, Upgrade.State state) {}

    public record PastNode(
            NodeName name,
            NodeId id,
            NodeState state,
            boolean reachable,
            boolean cordoned,
            String version,
            @Nullable Tag zone,
            List<Tag> tags,
            Size capacityBytes,
            Size reservedBytes,
            int activeRebuilds) {}

    public record PastVolume(
            VolumeName name,
            VolumeId id,
            long revision,
            Map<String, String> labels,
            Size sizeBytes,
            int replicaCount,
            List<Tag> nodeTags,
            VolumeState state,
            Health health,
            List<VolumeCondition> conditions,
            Epoch epoch,
            @Nullable PastAttachment attachment,
            List<PastReplica> replicas,
            Instant createdAt,
            List<SnapshotName> snapshots) {}

    public record PastAttachment(
            AttachmentId id,
            NodeName node,
            @Nullable String uri,
            @Nullable Size sizeBytes) {}

    public record PastReplica(
            ReplicaId id,
            NodeName node,
            ReplicaState state,
            boolean resyncing,
            @Nullable Instant unreachableSince) {}

    public record PastOperation(
            OperationId id,
            OperationKind kind,
            String target,
            Actor actor,
            @Nullable String note,
            @Nullable String waitingOn,
            Instant startedAt) {}
}
