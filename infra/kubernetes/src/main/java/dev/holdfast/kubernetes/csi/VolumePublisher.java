package dev.holdfast.kubernetes.csi;

import csi.v1.ControllerPublishVolumeRequest;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.VolumeState;
import io.grpc.Status;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Attaches and detaches volumes. A volume is taken from another node only once it has been told to leave it. */
record VolumePublisher(ControlPlane plane) {
    /** Returns the publish context. */
    Map<String, String> publish(ControllerPublishVolumeRequest request) {
        GrpcCalls.required(request.getVolumeId(), "volume_id");
        GrpcCalls.required(request.getNodeId(), "node_id");
        VolumeAccess.of(request.getVolumeCapability(), request.getVolumeContextMap());
        if (request.getReadonly()) {
            throw GrpcCalls.invalid("readonly is not supported here. Ask for it in NodePublishVolume.");
        }
        VolumeHandle handle = VolumeHandle.existing(request.getVolumeId());
        NodeName node = node(request.getNodeId())
                .orElseThrow(() -> GrpcCalls.failure(
                        Status.NOT_FOUND, "There is no node " + Refusal.quote(request.getNodeId()) + "."));
        AttachRequest attach = new AttachRequest(node, abandoned(plane.require(handle), node));
        ChangeOptions options = ControlPlane.options("ControllerPublishVolume").pinnedTo(handle.id());
        plane.succeed(plane.client().attach(handle.name(), attach, options));
        VolumeInfo volume = plane.require(handle);
        VolumeInfo.AttachmentInfo attachment = volume.attachment();
        String uri = attachment == null ? null : attachment.uri();
        if (volume.state() != VolumeState.ATTACHED
                || attachment == null
                || uri == null
                || !attachment.node().equals(node)) {
            throw GrpcCalls.failure(
                    Status.ABORTED, "The attachment of " + handle.name() + " ended as soon as it was made. Try again.");
        }
        return Map.of(Driver.ATTACHMENT_ID, attachment.id().value(), Driver.URI_KEY, uri);
    }

    /** No node means any. The detach names the attachment that was found, so it cannot end a later one. */
    void unpublish(String volumeId, String nodeId) {
        VolumeInfo volume = VolumeHandle.parse(GrpcCalls.required(volumeId, "volume_id"))
                .flatMap(plane::find)
                .orElse(null);
        VolumeInfo.AttachmentInfo attachment = volume == null ? null : volume.attachment();
        if (volume != null
                && attachment != null
                && (nodeId.isEmpty() || node(nodeId).equals(Optional.of(attachment.node())))) {
            ChangeOptions options =
                    ControlPlane.options("ControllerUnpublishVolume").pinnedTo(volume.id());
            plane.succeedUnlessGone(
                    () -> plane.client().detach(volume.name(), new DetachRequest(attachment.id()), options));
        }
    }

    /** An attachment that is being ended on a node that does not answer. Fencing it saves waiting for the deadlines. */
    private @Nullable AttachmentId abandoned(VolumeInfo volume, NodeName wanted) {
        VolumeInfo.AttachmentInfo attachment = volume.attachment();
        if (attachment == null
                || volume.state() != VolumeState.DETACHING
                || attachment.node().equals(wanted)) {
            return null;
        }
        boolean answers = plane.client().nodes().stream()
                .anyMatch(node -> node.name().equals(attachment.node()) && node.reachable());
        return answers ? null : attachment.id();
    }

    private static Optional<NodeName> node(String id) {
        return RefusedException.orEmpty(() -> new NodeName(id));
    }
}
