package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.VolumeState;
import io.grpc.Status;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Deletes volumes. To Kubernetes a snapshot outlives its volume, and here it goes with it, so a volume that has one is refused.
 * The delete is pinned to the revision that had none.
 */
record VolumeDeleter(ControlPlane plane) {
    private static final int ATTEMPTS = 5;

    void delete(String volumeId) {
        VolumeHandle.parse(GrpcCalls.required(volumeId, "volume_id")).ifPresent(handle -> {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                if (tryDelete(handle)) {
                    return;
                }
            }
            throw GrpcCalls.failure(Status.ABORTED, "Volume " + handle.name() + " keeps changing. Try again.");
        });
    }

    /** False if the volume has changed since it was looked at. */
    private boolean tryDelete(VolumeHandle handle) {
        ChangeOptions options = ControlPlane.options("DeleteVolume");
        VolumeInfo volume = plane.find(handle).orElse(null);
        if (volume == null || volume.state() == VolumeState.DELETING) {
            plane.succeedUnlessGone(() -> plane.client().deleteVolume(handle.name(), options.pinnedTo(handle.id())));
            return true;
        }
        List<SnapshotName> kept = volume.snapshotCount() == 0 ? List.of() : new Snapshots(plane).kept(handle);
        if (!kept.isEmpty()) {
            throw GrpcCalls.failure(
                    Status.FAILED_PRECONDITION,
                    "Volume %s is kept, because its snapshots would go with it: %s. Delete their VolumeSnapshots, or use 'holdfast snapshot delete'."
                            .formatted(
                                    handle.name(),
                                    kept.stream().map(SnapshotName::value).collect(Collectors.joining(", "))));
        }
        Optional<OperationInfo> backup =
                volume.snapshotCount() == 0 ? Optional.empty() : new Backups(plane).running(handle);
        if (backup.isPresent()) {
            throw GrpcCalls.failure(
                    Status.FAILED_PRECONDITION,
                    "Volume %s is kept until the backup of a VolumeSnapshot is uploaded (%s)."
                            .formatted(handle.name(), backup.get().id()));
        }
        try {
            plane.succeed(plane.client().deleteVolume(handle.name(), options.pinnedTo(handle.id(), volume.revision())));
            return true;
        } catch (ProblemException e) {
            e.rethrowUnless(RefusalCode.PRECONDITION_FAILED);
            return false;
        }
    }
}
