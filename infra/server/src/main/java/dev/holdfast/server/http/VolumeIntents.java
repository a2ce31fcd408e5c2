package dev.holdfast.server.http;

import dev.holdfast.api.http.SourceRequest;
import dev.holdfast.api.http.VolumeRequest;
import dev.holdfast.commands.ClusterCommand.CancelClusterOperation;
import dev.holdfast.commands.ClusterCommand.RequireRevision;
import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.NodeCommand.CancelDrain;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.CancelOperation;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.auth.TransferKeys;
import dev.holdfast.server.http.Changes.Intent;
import dev.holdfast.server.planning.Planning;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** From a request about a name to commands for an identity. The views may refuse here, but only an aggregate admits. */
@Singleton
final class VolumeIntents {
    private final Planning planning;
    private final Ids ids;
    private final TransferKeys keys;

    VolumeIntents(Planning planning, Ids ids, TransferKeys keys) {
        this.keys = keys;
        this.planning = planning;
        this.ids = ids;
    }

    static VolumeView find(Views current, VolumeName name) {
        return current.volume(name).orElseThrow(() -> notFound(name));
    }

    static Precondition precondition(ChangeHeaders headers, VolumeView volume) {
        return ETags.precondition(headers.ifMatch, volume.id());
    }

    Intent create(Views current, VolumeName name, VolumeRequest request, ChangeHeaders headers) {
        SourceRequest from = request.from();
        Optional<VolumeView> last = current.lastVolume(name);
        Optional<VolumeView> existing = last.filter(VolumeView::exists);
        Precondition precondition =
                ETags.precondition(headers.ifMatch, existing.map(VolumeView::id).orElse(null));
        if (SourceRequest.IMAGE.equals(from)) {
            keys.requireIfNeeded(current);
            // Two requests that look alike may bring different images, which must not end up in one volume.
            if (existing.isPresent()) {
                throw RefusalCode.NAME_TAKEN
                        .because(
                                "There is a volume " + name + " already, and an import makes a new one.",
                                "Choose another name, or delete that volume.")
                        .exception();
            }
        }
        if (existing.isPresent()) {
            VolumeView volume = existing.get();
            return Intent.send(new RepeatCreate(
                    volume.id(),
                    specOf(request, volume.spec().size(), Homes.repeated(volume, request)),
                    from == null ? null : Sources.repeated(volume, from),
                    precondition));
        }
        Optional<OperationView> deletion = last.map(VolumeView::deletedBy).flatMap(current::operation);
        if (deletion.filter(operation -> !operation.hasEnded()).isPresent()) {
            throw RefusalCode.VOLUME_BUSY
                    .because(name + " is being deleted.", "Try again when it is gone.")
                    .exception();
        }
        VolumeId id = VolumeId.next(ids);
        Sources.Found found = from == null ? null : Sources.find(current, from);
        Size least = found == null ? null : found.sizeBytes();
        VolumeView original = from == null || from.volume() == null ? null : find(current, from.volume());
        VolumeSpec spec = specOf(request, least, Homes.kindOf(request, original));
        if (spec.local()) {
            LayoutChecks.requireCapable(current);
        }
        if (least != null && least.exceeds(spec.size())) {
            throw RefusalCode.CANNOT_SHRINK
                    .because(
                            "The original has " + least.bytes() + " bytes, which do not fit in "
                                    + spec.size().bytes() + ".",
                            "Ask for " + least + " or more, or leave the size out.")
                    .exception();
        }
        return Intent.send(
                new ClaimName(name, id),
                new CreateVolume(
                        id,
                        name,
                        spec,
                        planning.place(name, spec, Homes.nodeOf(current, request, original)),
                        found == null ? null : found.source()));
    }

    /** Only a clone can do without a size, and then has {@code original}. */
    static VolumeSpec specOf(VolumeRequest request, @Nullable Size original, @Nullable VolumeKind kind) {
        boolean clone = request.from() != null && request.from().volume() != null;
        return new VolumeSpec(
                Bodies.required(
                        clone && request.size() == null ? original : request.size(), "size", "{\"size\": \"10Gi\"}"),
                Objects.requireNonNullElse(
                        request.replicaCount(), kind == VolumeKind.LOCAL ? 1 : VolumeSpec.DEFAULT_REPLICA_COUNT),
                Objects.requireNonNullElse(request.labels(), Map.of()),
                Objects.requireNonNullElse(request.nodeTags(), List.of()),
                kind);
    }

    Intent expand(Views current, VolumeName name, Size size, ChangeHeaders headers) {
        VolumeView volume = find(current, name);
        Precondition precondition = precondition(headers, volume);
        Size rounded = volume.spec().withSize(size).size();
        // A repeat has to join the first request, whose own reservation may have taken the last room.
        boolean repeat = rounded.equals(volume.requestedSize())
                && !volume.repairs().busyWith().isEmpty();
        if (rounded.exceeds(volume.spec().size()) && !repeat) {
            LayoutChecks.requireAllReachable(current, volume);
            LayoutChecks.requireRoom(current, volume, rounded);
        }
        return Intent.send(new VolumeCommand.ExpandVolume(volume.id(), size, precondition));
    }

    Intent delete(Views current, VolumeName name, ChangeHeaders headers) {
        VolumeView volume = current.lastVolume(name).orElseThrow(() -> notFound(name));
        Precondition precondition = precondition(headers, volume);
        Optional<OperationView> done = Optional.ofNullable(volume.deletedBy())
                .flatMap(current::operation)
                .filter(operation -> operation.header().kind() == OperationKind.DELETE);
        return done.<Intent>map(
                        operation -> new Intent.Repeat(operation.header().id()))
                .orElseGet(() -> Intent.send(new DeleteVolume(volume.id(), precondition)));
    }

    Intent attach(
            Views current, VolumeName name, NodeName nodeName, @Nullable AttachmentId replaces, ChangeHeaders headers) {
        VolumeView volume = find(current, name);
        Precondition precondition = precondition(headers, volume);
        NodeView node = NodeResource.find(current, nodeName);
        VolumeView.AttachmentView attachment = volume.attachment();
        if (!node.reachable() && (attachment == null || attachment.id().equals(replaces))) {
            throw RefusalCode.NODE_UNREACHABLE
                    .because(nodeName + " is unreachable.", "Start its agent, or attach on another node.")
                    .exception();
        }
        if (attachment == null || !attachment.node().equals(node.node())) {
            current.cluster().orElseThrow().state().installation().requireActive();
            NodeIntents.refuseIfRemoving(current, node.node());
            if (node.standing().drain() != null) {
                throw RefusalCode.NODE_LEAVING
                        .because(nodeName + " is being drained.", "Attach on another node, or uncordon it.")
                        .exception();
            }
        }
        return Intent.send(new AttachVolume(volume.id(), node.node(), replaces, precondition));
    }

    Intent removeReplica(Views current, VolumeName name, ReplicaId id, ChangeHeaders headers) {
        VolumeView volume = find(current, name);
        Precondition precondition = precondition(headers, volume);
        Optional<ReplicaView> replica =
                volume.replicas().stream().filter(each -> each.id().equals(id)).findFirst();
        Optional<OperationView> earlier = current.lastRemovalOf(id)
                .filter(removal ->
                        removal.header().targetId().equals(volume.id().value())
                                && removal.state() != OperationState.FAILED);
        if (replica.isEmpty() && earlier.isPresent()) {
            return new Intent.Repeat(earlier.get().header().id());
        }
        if (replica.filter(each -> each.state() == ReplicaState.IN_SYNC).isPresent()) {
            requireSurvivor(current, volume, id);
        }
        if (replica.filter(each -> each.state() == ReplicaState.IN_SYNC || each.state() == ReplicaState.REBUILDING)
                .isPresent()) {
            requireEngineNode(current, volume);
        }
        return Intent.send(new RemoveReplica(volume.id(), id, precondition));
    }

    Intent cancel(Views current, OperationId id, ChangeHeaders headers) {
        OperationView operation = OperationReader.find(current, id);
        if (operation.hasEnded()) {
            return new Intent.Repeat(id);
        }
        if (operation.header().targetType() == AggregateType.NODE) {
            NodeId node = new NodeId(operation.header().targetId());
            return Intent.send(new CancelDrain(node, id, ETags.precondition(headers.ifMatch, node)));
        } else if (operation.header().targetType() == AggregateType.CLUSTER) {
            return Intent.send(
                    new RequireRevision(ETags.precondition(
                            headers.ifMatch, current.cluster().orElseThrow().id())),
                    new CancelClusterOperation(id));
        }
        VolumeId volume = new VolumeId(operation.header().targetId());
        if (operation.replicaId() != null) {
            requireEngineNode(
                    current, find(current, new VolumeName(operation.header().target())));
        }
        return Intent.send(new CancelOperation(volume, id, ETags.precondition(headers.ifMatch, volume)));
    }

    /** Fencing the running engine would hold its client's I/O until the agent was back to start the next one. */
    private static void requireEngineNode(Views current, VolumeView volume) {
        VolumeView.AttachmentView attachment = volume.attachment();
        if (attachment != null && !isReachable(current, attachment.node())) {
            throw RefusalCode.NODE_UNREACHABLE
                    .because(
                            volume.name() + " is attached to " + attachment.node() + ", which is unreachable.",
                            "Wait for that node, or move the volume first.")
                    .exception();
        }
    }

    private static void requireSurvivor(Views current, VolumeView volume, ReplicaId leaving) {
        List<NodeRef> others = volume.replicas().stream()
                .filter(each ->
                        each.state() == ReplicaState.IN_SYNC && !each.id().equals(leaving))
                .map(each -> each.placement().node())
                .toList();
        if (!others.isEmpty() && others.stream().noneMatch(node -> isReachable(current, node))) {
            throw RefusalCode.NODE_UNREACHABLE
                    .because(
                            "The other in-sync replicas of " + volume.name() + " are on unreachable nodes: "
                                    + others.stream().map(NodeRef::toString).collect(Collectors.joining(", ")) + ".",
                            "Wait until one of them is back.")
                    .exception();
        }
    }

    private static boolean isReachable(Views current, NodeRef node) {
        return current.node(node.id()).filter(NodeView::reachable).isPresent();
    }

    static RefusedException notFound(VolumeName name) {
        return RefusalCode.VOLUME_NOT_FOUND
                .because("There is no volume " + name + ".", "List the volumes with 'holdfast volume list'.")
                .exception();
    }
}
