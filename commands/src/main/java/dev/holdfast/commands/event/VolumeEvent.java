package dev.holdfast.commands.event;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Events of a volume as a whole, and of its attachment. */
public sealed interface VolumeEvent extends Event {
    @TypeName("volume.create-requested")
    record CreateRequested(
            VolumeId volumeId,
            VolumeName name,
            Size sizeBytes,
            int replicaCount,
            Map<String, String> labels,
            List<Tag> nodeTags,
            List<Placement> replicas,
            @Nullable VolumeSource from,
            @Nullable VolumeKind kind,
            @Nullable Limits limits)
            implements VolumeEvent {
        public static CreateRequested of(
                VolumeId id, VolumeName name, VolumeSpec spec, List<Placement> replicas, @Nullable VolumeSource from) {
            return new CreateRequested(
                    id,
                    name,
                    spec.size(),
                    spec.replicaCount(),
                    spec.labels(),
                    spec.nodeTags(),
                    replicas,
                    from,
                    spec.kind(),
                    spec.limits());
        }

        public VolumeSpec spec() {
            return new VolumeSpec(sizeBytes, replicaCount, labels, nodeTags, kind, limits);
        }
    }

    @TypeName("volume.created")
    record VolumeCreated() implements VolumeEvent {}

    @TypeName("volume.updated")
    record VolumeUpdated(
            int replicaCount,
            Map<String, String> labels,
            List<Tag> nodeTags,
            @Nullable Limits limits) implements VolumeEvent {
        public static VolumeUpdated to(VolumeSpec spec) {
            return new VolumeUpdated(spec.replicaCount(), spec.labels(), spec.nodeTags(), spec.limits());
        }

        public VolumeSpec applyTo(VolumeSpec old) {
            return new VolumeSpec(old.size(), replicaCount, labels, nodeTags, old.kind(), limits);
        }
    }

    @TypeName("volume.delete-requested")
    record DeleteRequested() implements VolumeEvent {}

    /** The volume is gone. A node that was away may still owe the deletion of its replica. */
    @TypeName("volume.deleted")
    record VolumeDeleted(VolumeName name) implements VolumeEvent {}

    @TypeName("volume.health-changed")
    record HealthChanged(Health from, Health to) implements VolumeEvent {}

    /** No in-sync replica can be used. They stay recorded as in sync, because they are the ones to wait for. */
    @TypeName("volume.faulted")
    record VolumeFaulted(String detail) implements VolumeEvent {}

    @TypeName("volume.recovered")
    record VolumeRecovered(ReplicaId replicaId) implements VolumeEvent {}

    /** A user chose to go on from an out-of-date replica. It is now the only one in sync, and {@code givenUp} have failed. */
    @TypeName("volume.salvaged")
    record VolumeSalvaged(
            ReplicaId replicaId, NodeRef node, Epoch lastInSyncEpoch, List<ReplicaId> givenUp, String mayBeLost)
            implements VolumeEvent {}

    @TypeName("volume.difference-found")
    record DifferenceFound(NodeRef node, Difference difference) implements VolumeEvent {}

    @TypeName("volume.attach-requested")
    record AttachRequested(
            AttachmentId attachmentId,
            NodeRef node,
            @Nullable AttachmentId replaces) implements VolumeEvent {}

    @TypeName("volume.attached")
    record VolumeAttached(AttachmentId attachmentId, NodeRef node, String uri) implements VolumeEvent {}

    /** Too few replicas answer the attached node, so the client's I/O waits. */
    @TypeName("volume.io-held")
    record IoHeld(AttachmentId attachmentId, NodeRef node) implements VolumeEvent {}

    @TypeName("volume.io-resumed")
    record IoResumed(AttachmentId attachmentId, NodeRef node) implements VolumeEvent {}

    /** {@code reason} is there when Holdfast itself ends the attachment. */
    @TypeName("volume.detach-requested")
    record DetachRequested(
            AttachmentId attachmentId,
            NodeRef node,
            @Nullable Reason reason) implements VolumeEvent {}

    /** {@code clean} is false when no flush was confirmed. Unflushed writes may then be lost, as in a power cut. */
    @TypeName("volume.detached")
    record VolumeDetached(AttachmentId attachmentId, NodeRef node, boolean clean) implements VolumeEvent {}

    /** Its last in-sync replica went with a node whose removal named the volume. It can only be salvaged or deleted. */
    @TypeName("volume.lost")
    record VolumeLost(ReplicaId replicaId, NodeRef node) implements VolumeEvent {}

    /** An upgrade or a rollback has the engine replaced, so that {@code node} serves the volume with {@code version}. */
    @TypeName("volume.refresh-requested")
    record RefreshRequested(NodeRef node, Version version) implements VolumeEvent {}
}
