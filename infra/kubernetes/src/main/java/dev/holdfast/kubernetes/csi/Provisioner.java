package dev.holdfast.kubernetes.csi;

import csi.v1.CreateVolumeRequest;
import csi.v1.Topology;
import csi.v1.Volume;
import csi.v1.VolumeCapability;
import csi.v1.VolumeContentSource.TypeCase;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.host.mount.FileSystemType;
import io.grpc.Status;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Creates volumes, blank or as copies. The name makes a create repeatable. */
record Provisioner(ControlPlane plane) {
    Volume create(CreateVolumeRequest request) {
        Volume made = provision(request);
        // The caller may know a backup's target by another cluster's name for it.
        return request.hasVolumeContentSource()
                ? made.toBuilder()
                        .setContentSource(request.getVolumeContentSource())
                        .build()
                : made;
    }

    private Volume provision(CreateVolumeRequest request) {
        VolumeName name = VolumeHandle.nameFor(GrpcCalls.required(request.getName(), "name"));
        ClassParameters parameters = ClassParameters.parse(request.getParametersMap());
        refuseUnsupported(request);
        Size smallest = request.getVolumeCapabilitiesList().stream()
                .map(capability ->
                        VolumeAccess.of(capability, parameters.context()).smallest())
                .max(Comparator.comparingLong(Size::bytes))
                .orElseThrow(() -> GrpcCalls.invalid("volume_capabilities is required."));
        SizeRange sizes = SizeRange.of(request.getCapacityRange());
        // What has been begun no longer depends on finding its original, or a node with room.
        boolean local = parameters.kind() == VolumeKind.LOCAL;
        if (!(request.hasVolumeContentSource() || local)
                || plane.client().findVolume(name).isEmpty()) {
            try {
                VolumeRequest fresh = fresh(request, parameters, sizes, smallest);
                return local
                        ? LocalPlacement.onFirstWithRoom(
                                new LocalPlacement(plane, request.getAccessibilityRequirements())
                                        .candidates(parameters, fresh),
                                node -> make(name, fresh.placed(VolumeKind.LOCAL, node)))
                        : make(name, fresh);
            } catch (ProblemException e) {
                if (e.problem().is(RefusalCode.CANNOT_SHRINK)) {
                    throw GrpcCalls.failure(Status.ABORTED, "The original has just grown. Try again.");
                } else if (!e.problem().is(RefusalCode.NAME_TAKEN)) {
                    throw e;
                }
            }
        }
        // The server takes only the very same request for a repeat. To CSI, any that the volume satisfies is one.
        // NOT_FOUND would say that a source is missing, and end the caller's retries.
        VolumeInfo there = plane.client()
                .findVolume(name)
                .filter(volume -> volume.state() != VolumeState.DELETING)
                .orElseThrow(
                        () -> GrpcCalls.failure(Status.ABORTED, "The name " + name + " is changing hands. Try again."));
        if (!Driver.NAME.equals(there.labels().get(ClassParameters.MADE_BY))
                || !parameters.describes(there)
                || !ContentSource.isSourceOf(request, there)
                || !context(there).equals(parameters.context())
                || !there.home().stream()
                        .allMatch(new LocalPlacement(plane, request.getAccessibilityRequirements())::allows)
                || !sizes.allows(there.sizeBytes())
                || smallest.exceeds(there.sizeBytes())) {
            throw GrpcCalls.failure(
                    Status.ALREADY_EXISTS,
                    "Another volume is named " + name + ", with " + there.spec().describe()
                            + ", or from another source.");
        }
        return make(name, there.request());
    }

    static Volume present(VolumeHandle handle, VolumeRequest made) {
        NodeName home = made.node();
        Volume.Builder volume = Volume.newBuilder()
                .setVolumeId(handle.toString())
                .setCapacityBytes(Objects.requireNonNull(made.size()).bytes())
                .putAllVolumeContext(ClassParameters.context(
                        VolumeKind.orReplicated(made.kind()),
                        Objects.requireNonNull(made.labels()).get(ClassParameters.FILE_SYSTEM)))
                .addAccessibleTopology(home == null ? Driver.MEMBERS : Driver.topologyOf(home));
        ContentSource.present(made.from()).ifPresent(volume::setContentSource);
        return volume.build();
    }

    static Map<String, String> context(VolumeInfo volume) {
        return ClassParameters.context(volume.kind(), volume.labels().get(ClassParameters.FILE_SYSTEM));
    }

    private VolumeRequest fresh(
            CreateVolumeRequest request, ClassParameters parameters, SizeRange sizes, Size smallest) {
        if (!request.hasVolumeContentSource()) {
            return parameters.request(sizes.choose(smallest), null);
        }
        ContentSource original = ContentSource.find(plane, request.getVolumeContentSource());
        if (original.kind() != parameters.kind()) {
            throw GrpcCalls.invalid("The original is a " + TypeNames.spell(original.kind())
                    + " volume, and so is every copy of it. Use a class of the same kind.");
        }
        String holds = original.labels().getOrDefault(ClassParameters.FILE_SYSTEM, "");
        for (VolumeCapability capability : request.getVolumeCapabilitiesList()) {
            FileSystemType wanted =
                    VolumeAccess.of(capability, parameters.context()).options().type();
            if (!holds.isEmpty() && wanted != null && !wanted.toString().equals(holds)) {
                throw GrpcCalls.invalid("The original was made for " + holds + ", so its copy cannot be mounted as "
                        + wanted + ". Use a class with the same fsType.");
            }
        }
        return parameters.requestForCopy(sizes.chooseForCopy(original.size(), smallest), original);
    }

    private Volume make(VolumeName name, VolumeRequest request) {
        OperationInfo created =
                plane.succeed(plane.client().createVolume(name, request, ControlPlane.options("CreateVolume")));
        return present(new VolumeHandle(name, new VolumeId(created.targetId())), request);
    }

    private static void refuseUnsupported(CreateVolumeRequest request) {
        if (request.hasVolumeContentSource()
                && request.getVolumeContentSource().getTypeCase() == TypeCase.TYPE_NOT_SET) {
            throw GrpcCalls.invalid("volume_content_source has to name a snapshot or a volume.");
        } else if (request.getChangeableCount() > 0) {
            throw GrpcCalls.invalid("Holdfast takes no mutable parameters. Leave the VolumeAttributesClass out.");
        }
        List<Topology> requisite = request.getAccessibilityRequirements().getRequisiteList();
        if (!requisite.isEmpty() && requisite.stream().noneMatch(Driver::reaches)) {
            throw GrpcCalls.failure(
                    Status.RESOURCE_EXHAUSTED,
                    "A volume cannot be confined to " + requisite.get(0).getSegmentsMap()
                            + ": every Holdfast node can attach it. Leave allowedTopologies out, and place its replicas with nodeSelector.");
        }
    }
}
