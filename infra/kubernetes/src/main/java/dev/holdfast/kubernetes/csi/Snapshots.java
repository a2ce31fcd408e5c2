package dev.holdfast.kubernetes.csi;

import com.google.protobuf.Timestamp;
import csi.v1.CreateSnapshotRequest;
import csi.v1.ListSnapshotsRequest;
import csi.v1.ListSnapshotsResponse;
import csi.v1.Snapshot;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.VolumeState;
import io.grpc.Status;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes, deletes and lists snapshots, and passes on those that are {@link Backups}. The name makes a create repeatable, and the ID a delete. */
record Snapshots(ControlPlane plane) {
    Snapshot create(CreateSnapshotRequest request) {
        SnapshotName name = SnapshotHandle.nameFor(GrpcCalls.required(request.getName(), "name"));
        GrpcCalls.required(request.getSourceVolumeId(), "source_volume_id");
        SnapshotParameters parameters = SnapshotParameters.parse(request.getParametersMap());
        VolumeHandle volume = VolumeHandle.existing(request.getSourceVolumeId());
        return parameters.backup()
                ? new Backups(plane).create(volume, new BackupName(name.value()), parameters.target())
                : create(volume, name);
    }

    /** Returns once the snapshot is taken, when it is also ready. */
    private Snapshot create(VolumeHandle volume, SnapshotName name) {
        plane.require(volume);
        SnapshotInfo there =
                named(of(volume), name).or(() -> named(everywhere(), name)).orElse(null);
        if (there != null && (!there.volumeId().equals(volume.id()) || !isKept(there))) {
            throw GrpcCalls.failure(
                    Status.ALREADY_EXISTS, "Another snapshot is named " + name + ", of " + there.volume() + ".");
        } else if (there != null && there.state() == SnapshotState.READY) {
            return present(there);
        }
        ChangeOptions options = ControlPlane.options("CreateSnapshot").pinnedTo(volume.id());
        plane.succeed(plane.client().snapshots().take(volume.name(), name, options));
        return named(of(volume), name)
                .filter(Snapshots::isReady)
                .map(Snapshots::present)
                .orElseThrow(() -> GrpcCalls.failure(
                        Status.ABORTED, "Snapshot " + name + " was deleted as soon as it was taken. Try again."));
    }

    void delete(String snapshotId) {
        SnapshotHandle.parse(GrpcCalls.required(snapshotId, "snapshot_id"))
                .flatMap(this::find)
                .ifPresent(this::delete);
        BackupHandle.parse(snapshotId).ifPresent(new Backups(plane)::delete);
    }

    ListSnapshotsResponse list(ListSnapshotsRequest request) {
        Pagination pagination = new Pagination(request.getMaxEntries(), request.getStartingToken());
        ListSnapshotsResponse.Builder page = ListSnapshotsResponse.newBuilder();
        String next = pagination.fill(
                matching(request.getSnapshotId(), request.getSourceVolumeId()),
                Snapshot::getSnapshotId,
                snapshot -> page.addEntriesBuilder().setSnapshot(snapshot));
        return page.setNextToken(next).build();
    }

    Optional<SnapshotInfo> find(SnapshotHandle handle) {
        return plane.client().snapshots().find(handle.volume()).stream()
                .filter(snapshot -> snapshot.id().equals(handle.id()))
                .findFirst();
    }

    /** Those that somebody asked for and has not deleted. A schedule's, and those taken for a copy or a backup, were never meant to last. */
    List<SnapshotName> kept(VolumeHandle volume) {
        return of(volume).filter(Snapshots::isKept).map(SnapshotInfo::name).toList();
    }

    static boolean isReady(SnapshotInfo snapshot) {
        return snapshot.state() == SnapshotState.READY && !snapshot.temporary();
    }

    private static boolean isKept(SnapshotInfo snapshot) {
        return snapshot.state() != SnapshotState.DELETING && !snapshot.temporary() && snapshot.schedule() == null;
    }

    private void delete(SnapshotInfo snapshot) {
        ChangeOptions options = ControlPlane.options("DeleteSnapshot").pinnedTo(snapshot.id());
        try {
            plane.succeedUnlessGone(
                    () -> plane.client().snapshots().delete(snapshot.volume(), snapshot.name(), options));
        } catch (ProblemException e) {
            if (e.problem().is(RefusalCode.VOLUME_BUSY)) {
                throw GrpcCalls.failure(
                        Status.FAILED_PRECONDITION, "Snapshot " + snapshot.name() + " is in use. " + e.getMessage());
            }
            e.rethrowUnless(RefusalCode.SNAPSHOT_NOT_FOUND);
        }
    }

    private Stream<Snapshot> matching(String snapshotId, String volumeId) {
        Backups backups = new Backups(plane);
        Stream<Snapshot> found;
        if (!snapshotId.isEmpty()) {
            found = listed(
                    SnapshotHandle.parse(snapshotId).flatMap(this::find).stream(),
                    BackupHandle.parse(snapshotId).flatMap(backups::find).stream());
            // As it was asked for, which may be under another cluster's name for a backup's target.
            found = found.map(
                    snapshot -> snapshot.toBuilder().setSnapshotId(snapshotId).build());
        } else if (volumeId.isEmpty()) {
            found = listed(everywhere(), backups.list(null, null));
        } else {
            found = VolumeHandle.parse(volumeId).stream()
                    .flatMap(volume -> listed(of(volume), backups.list(null, volume.name())));
        }
        Optional<String> volume = VolumeHandle.parse(volumeId).map(VolumeHandle::toString);
        return found.filter(snapshot -> volumeId.isEmpty() || volume.equals(Optional.of(snapshot.getSourceVolumeId())));
    }

    private static Stream<Snapshot> listed(Stream<SnapshotInfo> snapshots, Stream<BackupInfo> backups) {
        return Stream.concat(
                snapshots.filter(Snapshots::isReady).map(Snapshots::present),
                backups.filter(Backups::isTaken).map(Backups::present));
    }

    private Stream<SnapshotInfo> everywhere() {
        return plane.client().volumes().stream()
                .filter(volume -> volume.snapshotCount() > 0 && volume.state() != VolumeState.DELETING)
                .flatMap(volume -> of(VolumeHandle.of(volume)));
    }

    private Stream<SnapshotInfo> of(VolumeHandle volume) {
        return plane.client().snapshots().find(volume.name()).stream()
                .filter(snapshot -> snapshot.volumeId().equals(volume.id()));
    }

    private static Optional<SnapshotInfo> named(Stream<SnapshotInfo> snapshots, SnapshotName name) {
        return snapshots
                .filter(snapshot -> snapshot.name().equals(name) && snapshot.state() != SnapshotState.DELETING)
                .findFirst();
    }

    static Timestamp timestamp(Instant time) {
        return Timestamp.newBuilder()
                .setSeconds(time.getEpochSecond())
                .setNanos(time.getNano())
                .build();
    }

    private static VolumeHandle volumeOf(SnapshotInfo snapshot) {
        return new VolumeHandle(snapshot.volume(), snapshot.volumeId());
    }

    private static Snapshot present(SnapshotInfo snapshot) {
        return Snapshot.newBuilder()
                .setSnapshotId(SnapshotHandle.of(snapshot).toString())
                .setSourceVolumeId(volumeOf(snapshot).toString())
                .setSizeBytes(Objects.requireNonNull(snapshot.sizeBytes()).bytes())
                .setCreationTime(timestamp(Objects.requireNonNull(snapshot.takenAt())))
                .setReadyToUse(true)
                .build();
    }
}
