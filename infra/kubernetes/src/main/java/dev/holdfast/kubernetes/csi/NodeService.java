package dev.holdfast.kubernetes.csi;

import csi.v1.NodeExpandVolumeRequest;
import csi.v1.NodeExpandVolumeResponse;
import csi.v1.NodeGetCapabilitiesRequest;
import csi.v1.NodeGetCapabilitiesResponse;
import csi.v1.NodeGetInfoRequest;
import csi.v1.NodeGetInfoResponse;
import csi.v1.NodeGetVolumeStatsRequest;
import csi.v1.NodeGetVolumeStatsResponse;
import csi.v1.NodeGrpc;
import csi.v1.NodePublishVolumeRequest;
import csi.v1.NodePublishVolumeResponse;
import csi.v1.NodeServiceCapability.RPC;
import csi.v1.NodeStageVolumeRequest;
import csi.v1.NodeStageVolumeResponse;
import csi.v1.NodeUnpublishVolumeRequest;
import csi.v1.NodeUnpublishVolumeResponse;
import csi.v1.NodeUnstageVolumeRequest;
import csi.v1.NodeUnstageVolumeResponse;
import csi.v1.VolumeCapability;
import csi.v1.VolumeUsage;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.FileSystemUsage;
import dev.holdfast.host.mount.MountOptions;
import dev.holdfast.host.mount.MountSource;
import dev.holdfast.host.mount.MountedVolume;
import dev.holdfast.host.mount.Mounter;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** CSI's Node service. It keeps nothing and never calls the server, so volumes can be unmounted while that is away. */
@GrpcService
@Blocking
public class NodeService extends NodeGrpc.NodeImplBase {
    private static final int PATH_LENGTH = 4095;
    private static final Logger LOG = Logger.getLogger(NodeService.class);

    private final EnabledServices services;

    NodeService(EnabledServices services) {
        this.services = services;
    }

    @Override
    public void nodeGetCapabilities(
            NodeGetCapabilitiesRequest request, StreamObserver<NodeGetCapabilitiesResponse> caller) {
        answer(caller, node -> {
            NodeGetCapabilitiesResponse.Builder response = NodeGetCapabilitiesResponse.newBuilder();
            for (RPC.Type type : List.of(
                    RPC.Type.STAGE_UNSTAGE_VOLUME,
                    RPC.Type.GET_VOLUME_STATS,
                    RPC.Type.EXPAND_VOLUME,
                    RPC.Type.SINGLE_NODE_MULTI_WRITER)) {
                response.addCapabilitiesBuilder().getRpcBuilder().setType(type);
            }
            return response.build();
        });
    }

    @Override
    public void nodeGetInfo(NodeGetInfoRequest request, StreamObserver<NodeGetInfoResponse> caller) {
        answer(
                caller,
                node -> NodeGetInfoResponse.newBuilder()
                        .setNodeId(node.name().value())
                        .setAccessibleTopology(Driver.topologyOf(node.name()))
                        .build());
    }

    @Override
    public void nodeStageVolume(NodeStageVolumeRequest request, StreamObserver<NodeStageVolumeResponse> caller) {
        answer(caller, node -> {
            GrpcCalls.required(request.getVolumeId(), "volume_id");
            Path staging = path(request.getStagingTargetPath(), "staging_target_path");
            VolumeAccess access = access(request.getVolumeCapability(), request.getVolumeContextMap());
            VolumeHandle handle = VolumeHandle.existing(request.getVolumeId());
            AttachmentId attachment = attachment(request.getPublishContextMap())
                    .orElseThrow(() ->
                            GrpcCalls.invalid("publish_context is required, as ControllerPublishVolume gave it."));
            stage(
                    node.mounter(),
                    new MountSource(handle.name(), handle.id(), attachment),
                    request.getPublishContextOrDefault(Driver.URI_KEY, ""),
                    staging,
                    access);
            return NodeStageVolumeResponse.getDefaultInstance();
        });
    }

    @Override
    public void nodeUnstageVolume(NodeUnstageVolumeRequest request, StreamObserver<NodeUnstageVolumeResponse> caller) {
        answer(caller, node -> {
            GrpcCalls.required(request.getVolumeId(), "volume_id");
            Path staging = path(request.getStagingTargetPath(), "staging_target_path");
            node.mounter().unmount(VolumeHandle.existing(request.getVolumeId()).id(), staging);
            return NodeUnstageVolumeResponse.getDefaultInstance();
        });
    }

    @Override
    public void nodePublishVolume(NodePublishVolumeRequest request, StreamObserver<NodePublishVolumeResponse> caller) {
        answer(caller, node -> {
            GrpcCalls.required(request.getVolumeId(), "volume_id");
            Path target = path(request.getTargetPath(), "target_path");
            VolumeAccess access = access(request.getVolumeCapability(), request.getVolumeContextMap());
            if (request.getStagingTargetPath().isEmpty()) {
                throw GrpcCalls.failure(
                        Status.FAILED_PRECONDITION, "staging_target_path is required. Stage the volume first.");
            }
            Path staging = path(request.getStagingTargetPath(), "staging_target_path");
            VolumeHandle handle = VolumeHandle.existing(request.getVolumeId());
            VolumeId volume = handle.id();
            // The kubelet stages once for as long as any pod on the node wants the volume, so a pod's successor would
            // get the dead mount of an attachment that has ended. It removes the staging path when it unstages.
            String uri = request.getPublishContextOrDefault(Driver.URI_KEY, "");
            Optional<AttachmentId> attachment = attachment(request.getPublishContextMap());
            attachment
                    .map(id -> new MountSource(handle.name(), volume, id))
                    .filter(source -> !Files.notExists(staging)
                            && !node.mounter().isWorking(source, uri, access.raw() ? null : staging))
                    .ifPresent(source -> stage(node.mounter(), source, uri, staging, access));
            MountOptions asked = access.options();
            MountOptions options =
                    new MountOptions(asked.type(), asked.readOnly() || request.getReadonly(), asked.flags());
            if (access.raw()) {
                node.mounter().bindRaw(volume, attachment.orElse(null), target, options.readOnly(), access.shared());
            } else {
                node.mounter().bind(volume, staging, target, options, access.shared());
            }
            return NodePublishVolumeResponse.getDefaultInstance();
        });
    }

    @Override
    public void nodeUnpublishVolume(
            NodeUnpublishVolumeRequest request, StreamObserver<NodeUnpublishVolumeResponse> caller) {
        answer(caller, node -> {
            GrpcCalls.required(request.getVolumeId(), "volume_id");
            Path target = path(request.getTargetPath(), "target_path");
            node.mounter().unbind(VolumeHandle.existing(request.getVolumeId()).id(), target);
            return NodeUnpublishVolumeResponse.getDefaultInstance();
        });
    }

    @Override
    public void nodeGetVolumeStats(
            NodeGetVolumeStatsRequest request, StreamObserver<NodeGetVolumeStatsResponse> caller) {
        answer(caller, node -> stats(mounted(request.getVolumeId(), request.getVolumePath())));
    }

    /**
     * Grows the device and its file system while they are in use. What cannot grow gets FAILED_PRECONDITION, at which
     * the kubelet leaves the pod running and the claim pending, and asks again at the next mount.
     */
    @Override
    public void nodeExpandVolume(NodeExpandVolumeRequest request, StreamObserver<NodeExpandVolumeResponse> caller) {
        answer(caller, node -> {
            MountedVolume mounted = mounted(request.getVolumeId(), request.getVolumePath());
            if (mounted.loop() == null) {
                // A local volume's quota was raised by its agent.
                return NodeExpandVolumeResponse.getDefaultInstance();
            } else if (request.hasVolumeCapability()) {
                VolumeAccess.of(request.getVolumeCapability(), Map.of());
            }
            long least = SizeRange.of(request.getCapacityRange()).least();
            node.mounter()
                    .grow(mounted.source().volume(), mounted.mount().point())
                    .ifPresent(obstacle -> {
                        throw GrpcCalls.failure(Status.FAILED_PRECONDITION, obstacle);
                    });
            Size size = mounted.size();
            if (size.bytes() < least) {
                throw GrpcCalls.failure(
                        Status.FAILED_PRECONDITION,
                        "Volume %s has only %s on this node. If Holdfast 0.3.0 mounted it, it grows once it is attached again: stop its pods, wait until it is detached, and start them."
                                .formatted(mounted.source().name(), size));
            }
            return NodeExpandVolumeResponse.newBuilder()
                    .setCapacityBytes(size.bytes())
                    .build();
        });
    }

    private static MountedVolume mounted(String volumeId, String path) {
        GrpcCalls.required(volumeId, "volume_id");
        GrpcCalls.required(path, "volume_path");
        VolumeHandle handle = VolumeHandle.existing(volumeId);
        return Optional.of(path)
                .filter(NodeService::isPath)
                .flatMap(given -> MountedVolume.at(Path.of(given)))
                .filter(mounted -> mounted.source().volume().equals(handle.id()))
                .orElseThrow(() -> GrpcCalls.failure(
                        Status.NOT_FOUND, "Volume " + handle.name() + " is not at " + Refusal.quote(path) + "."));
    }

    private static void stage(Mounter mounter, MountSource source, String uri, Path staging, VolumeAccess access) {
        if (access.raw()) {
            mounter.openRaw(source, uri, staging);
        } else {
            mounter.mount(source, uri, staging, access.options());
            // Nobody asks to expand a clone that is larger than its original. A pod can start on one that has not
            // grown.
            mounter.grow(source.volume(), staging).ifPresent(LOG::warn);
        }
    }

    private static NodeGetVolumeStatsResponse stats(MountedVolume mounted) {
        NodeGetVolumeStatsResponse.Builder response = NodeGetVolumeStatsResponse.newBuilder();
        VolumeUsage.Builder bytes = response.addUsageBuilder().setUnit(VolumeUsage.Unit.BYTES);
        if (mounted.isRaw()) {
            bytes.setTotal(mounted.size().bytes());
        } else {
            FileSystemUsage usage = FileSystemUsage.of(mounted.mount().point());
            bytes.setTotal(usage.total().bytes())
                    .setUsed(usage.used().bytes())
                    .setAvailable(usage.available().bytes());
            response.addUsageBuilder()
                    .setUnit(VolumeUsage.Unit.INODES)
                    .setTotal(usage.inodes())
                    .setUsed(usage.inodes() - usage.freeInodes())
                    .setAvailable(usage.freeInodes());
        }
        return response.build();
    }

    /** To this service, a capability that is well formed but beyond the volume is a failed precondition. */
    private static VolumeAccess access(VolumeCapability capability, Map<String, String> context) {
        VolumeAccess.requireWhole(capability);
        VolumeAccess.objection(List.of(capability), context).ifPresent(why -> {
            throw GrpcCalls.failure(Status.FAILED_PRECONDITION, why);
        });
        return VolumeAccess.of(capability, context);
    }

    private static Optional<AttachmentId> attachment(Map<String, String> publishContext) {
        return Optional.ofNullable(publishContext.get(Driver.ATTACHMENT_ID)).map(AttachmentId::new);
    }

    private static Path path(String text, String field) {
        if (!isPath(GrpcCalls.required(text, field))) {
            throw GrpcCalls.invalid(field + " must be an absolute path of at most " + PATH_LENGTH + " characters.");
        }
        return Path.of(text);
    }

    private static boolean isPath(String text) {
        return text.startsWith("/") && text.length() <= PATH_LENGTH && text.indexOf('\0') < 0;
    }

    private <T> void answer(StreamObserver<T> caller, Function<EnabledServices.OnNode, T> work) {
        GrpcCalls.answer(caller, () -> work.apply(services.node()));
    }
}
