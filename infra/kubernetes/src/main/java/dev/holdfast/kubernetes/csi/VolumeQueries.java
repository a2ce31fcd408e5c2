package dev.holdfast.kubernetes.csi;

import com.google.protobuf.Int64Value;
import csi.v1.ControllerGetVolumeResponse;
import csi.v1.GetCapacityRequest;
import csi.v1.GetCapacityResponse;
import csi.v1.ListVolumesRequest;
import csi.v1.ListVolumesResponse;
import csi.v1.ValidateVolumeCapabilitiesRequest;
import csi.v1.ValidateVolumeCapabilitiesResponse;
import csi.v1.Volume;
import csi.v1.VolumeCapability;
import csi.v1.VolumeStatus;
import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The controller's reads. */
record VolumeQueries(ControlPlane plane) {
    ListVolumesResponse list(ListVolumesRequest request) {
        ListVolumesResponse.Builder page = ListVolumesResponse.newBuilder();
        String next = new Pagination(request.getMaxEntries(), request.getStartingToken())
                .fill(
                        plane.client().volumes().stream()
                                .filter(volume -> volume.state() != VolumeState.CREATING
                                        && volume.state() != VolumeState.DELETING),
                        volume -> volume.name().value(),
                        volume -> page.addEntriesBuilder()
                                .setVolume(present(volume))
                                .setStatus(status(volume)));
        return page.setNextToken(next).build();
    }

    ControllerGetVolumeResponse get(String volumeId) {
        VolumeInfo volume = plane.require(VolumeHandle.existing(GrpcCalls.required(volumeId, "volume_id")));
        return ControllerGetVolumeResponse.newBuilder()
                .setVolume(present(volume))
                .setStatus(status(volume))
                .build();
    }

    ValidateVolumeCapabilitiesResponse validate(ValidateVolumeCapabilitiesRequest request) {
        GrpcCalls.required(request.getVolumeId(), "volume_id");
        List<VolumeCapability> capabilities = request.getVolumeCapabilitiesList();
        if (capabilities.isEmpty()) {
            throw GrpcCalls.invalid("volume_capabilities is required.");
        }
        capabilities.forEach(VolumeAccess::requireWhole);
        VolumeInfo volume = plane.require(VolumeHandle.existing(request.getVolumeId()));
        Optional<String> objection = VolumeAccess.objection(capabilities, Provisioner.context(volume));
        if (request.getParametersCount() > 0
                && !ClassParameters.parse(request.getParametersMap()).describes(volume)) {
            objection = Optional.of("The volume has " + volume.spec().describe() + ".");
        }
        ValidateVolumeCapabilitiesResponse.Builder response = ValidateVolumeCapabilitiesResponse.newBuilder();
        objection.ifPresentOrElse(
                response::setMessage,
                () -> response.getConfirmedBuilder()
                        .addAllVolumeCapabilities(capabilities)
                        .putAllVolumeContext(request.getVolumeContextMap())
                        .putAllParameters(request.getParametersMap()));
        return response.build();
    }

    GetCapacityResponse capacity(GetCapacityRequest request) {
        ClassParameters parameters = ClassParameters.parse(request.getParametersMap());
        // The provisioner asks with an unknown access mode, which stands for any.
        List<VolumeCapability> specific = request.getVolumeCapabilitiesList().stream()
                .filter(capability -> capability.getAccessMode().getModeValue() != 0)
                .toList();
        boolean possible = Driver.reaches(request.getAccessibleTopology())
                && VolumeAccess.objection(specific, parameters.context()).isEmpty();
        List<NodeInfo> nodes = plane.client().nodes().stream()
                .filter(node -> possible
                        && (parameters.kind() != VolumeKind.LOCAL
                                || Driver.includes(request.getAccessibleTopology(), node.name())))
                .toList();
        Capacity capacity = Capacity.of(nodes, plane.client().settings(), parameters);
        return GetCapacityResponse.newBuilder()
                .setAvailableCapacity(capacity.total().bytes())
                .setMaximumVolumeSize(Int64Value.of(capacity.largest().bytes()))
                .setMinimumVolumeSize(Int64Value.of(VolumeSpec.MIN_SIZE.bytes()))
                .build();
    }

    private static Volume present(VolumeInfo volume) {
        return Provisioner.present(VolumeHandle.of(volume), volume.request());
    }

    private static VolumeStatus status(VolumeInfo volume) {
        VolumeStatus.Builder status = VolumeStatus.newBuilder();
        Optional.ofNullable(volume.attachment())
                .ifPresent(attachment ->
                        status.addPublishedNodeIds(attachment.node().value()));
        status.getVolumeConditionBuilder()
                .setAbnormal(volume.health() == Health.DEGRADED || volume.health() == Health.FAULTED)
                .setMessage("The volume is " + Answers.word(volume.health()) + "."
                        + volume.conditions().stream()
                                .map(condition -> " " + condition.detail())
                                .collect(Collectors.joining())
                        + (volume.waitingOn() == null ? "" : " " + volume.waitingOn()));
        return status.build();
    }
}
