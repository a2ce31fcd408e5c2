package dev.holdfast.kubernetes.csi;

import csi.v1.CapacityRange;
import csi.v1.ControllerExpandVolumeRequest;
import csi.v1.ControllerExpandVolumeResponse;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeKind;

/** Makes a volume larger, attached or not. NodeExpandVolume then grows its device and its file system. */
record VolumeExpander(ControlPlane plane) {
    ControllerExpandVolumeResponse expand(ControllerExpandVolumeRequest request) {
        GrpcCalls.required(request.getVolumeId(), "volume_id");
        if (request.getCapacityRange().equals(CapacityRange.getDefaultInstance())) {
            throw GrpcCalls.invalid("capacity_range is required.");
        }
        SizeRange sizes = SizeRange.of(request.getCapacityRange());
        VolumeHandle handle = VolumeHandle.existing(request.getVolumeId());
        VolumeInfo volume = plane.require(handle);
        if (request.hasVolumeCapability()) {
            VolumeAccess.of(request.getVolumeCapability(), Provisioner.context(volume));
        }
        if (volume.sizeBytes().bytes() < sizes.least()) {
            grow(handle, sizes.choose(volume.sizeBytes()));
            volume = plane.require(handle);
        }
        // For a raw device too, whose limit only the node can raise.
        return ControllerExpandVolumeResponse.newBuilder()
                .setCapacityBytes(volume.sizeBytes().bytes())
                .setNodeExpansionRequired(volume.kind() != VolumeKind.LOCAL)
                .build();
    }

    private void grow(VolumeHandle handle, Size size) {
        try {
            plane.succeed(plane.client()
                    .expand(
                            handle.name(),
                            size,
                            ControlPlane.options("ControllerExpandVolume").pinnedTo(handle.id())));
        } catch (ProblemException e) {
            // Somebody has made it larger still, which satisfies the call.
            e.rethrowUnless(RefusalCode.CANNOT_SHRINK);
        }
    }
}
