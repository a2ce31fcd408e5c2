package dev.holdfast.kubernetes.csi;

import csi.v1.CreateVolumeRequest;
import csi.v1.VolumeContentSource;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeKind;
import io.grpc.Status;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a new volume is to be a copy of: a snapshot, a backup, or a volume as it is. */
record ContentSource(SourceRequest from, Size size, Map<String, String> labels, VolumeKind kind) {
    static ContentSource find(ControlPlane plane, VolumeContentSource source) {
        if (source.hasVolume()) {
            VolumeInfo volume = plane.require(volumeOf(source));
            return new ContentSource(
                    new SourceRequest(volume.name(), null, volume.id(), null, null),
                    volume.sizeBytes(),
                    volume.labels(),
                    volume.kind());
        }
        return backupOf(source).map(backup -> find(plane, backup)).orElseGet(() -> find(plane, snapshotOf(source)));
    }

    private static ContentSource find(ControlPlane plane, BackupHandle handle) {
        BackupInfo backup = new Backups(plane)
                .find(handle)
                .filter(Backups::isTaken)
                .orElseThrow(() -> GrpcCalls.failure(
                        Status.NOT_FOUND,
                        "No backup target of this cluster has the backup " + handle.id()
                                + ". If it is another cluster's, add its target with 'holdfast backup-target add'."));
        if (backup.state() != BackupState.READY) {
            throw GrpcCalls.failure(Status.ABORTED, "Backup " + handle + " is still being uploaded. Try again.");
        }
        return new ContentSource(
                SourceRequest.of(backup.target(), backup.id(), false),
                backup.sizeBytes(),
                backup.labels(),
                VolumeKind.REPLICATED);
    }

    private static ContentSource find(ControlPlane plane, SnapshotHandle handle) {
        SnapshotInfo snapshot = new Snapshots(plane)
                .find(handle)
                .filter(Snapshots::isReady)
                .orElseThrow(() -> GrpcCalls.failure(Status.NOT_FOUND, "There is no snapshot " + handle + "."));
        VolumeInfo volume = plane.require(new VolumeHandle(snapshot.volume(), snapshot.volumeId()));
        return new ContentSource(
                new SourceRequest(snapshot.volume(), snapshot.name(), snapshot.volumeId(), snapshot.id(), null),
                Objects.requireNonNull(snapshot.sizeBytes()),
                volume.labels(),
                volume.kind());
    }

    /** Whether the volume was made from what the request names, which may be gone by now. */
    static boolean isSourceOf(CreateVolumeRequest request, VolumeInfo volume) {
        if (!request.hasVolumeContentSource()) {
            return volume.from() == null;
        }
        VolumeContentSource source = request.getVolumeContentSource();
        Optional<BackupHandle> backup = backupOf(source);
        if (backup.isPresent()) {
            return volume.from() != null
                    && backup.get().id().equals(volume.from().backup());
        }
        return present(volume.from())
                .equals(Optional.of(source.hasVolume() ? present(volumeOf(source)) : present(snapshotOf(source))));
    }

    /** Empty for a volume that began blank, or as an image. */
    static Optional<VolumeContentSource> present(@Nullable SourceRequest from) {
        if (from != null && from.target() != null && from.backup() != null) {
            return Optional.of(presentSnapshot(new BackupHandle(from.target(), from.backup()).toString()));
        } else if (from == null || from.volume() == null || from.volumeId() == null) {
            return Optional.empty();
        }
        return Optional.of(
                from.snapshotId() == null
                        ? present(new VolumeHandle(from.volume(), from.volumeId()))
                        : present(new SnapshotHandle(from.volume(), from.snapshotId())));
    }

    private static VolumeContentSource present(VolumeHandle volume) {
        VolumeContentSource.Builder source = VolumeContentSource.newBuilder();
        source.getVolumeBuilder().setVolumeId(volume.toString());
        return source.build();
    }

    private static VolumeContentSource present(SnapshotHandle snapshot) {
        return presentSnapshot(snapshot.toString());
    }

    private static VolumeContentSource presentSnapshot(String id) {
        VolumeContentSource.Builder source = VolumeContentSource.newBuilder();
        source.getSnapshotBuilder().setSnapshotId(id);
        return source.build();
    }

    private static VolumeHandle volumeOf(VolumeContentSource source) {
        return VolumeHandle.existing(GrpcCalls.required(source.getVolume().getVolumeId(), "The source's volume_id"));
    }

    private static Optional<BackupHandle> backupOf(VolumeContentSource source) {
        return BackupHandle.parse(source.getSnapshot().getSnapshotId());
    }

    private static SnapshotHandle snapshotOf(VolumeContentSource source) {
        return SnapshotHandle.existing(
                GrpcCalls.required(source.getSnapshot().getSnapshotId(), "The source's snapshot_id"));
    }
}
