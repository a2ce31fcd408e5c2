package dev.holdfast.kubernetes.csi;

import com.google.protobuf.Timestamp;
import csi.v1.CreateSnapshotRequest;
import csi.v1.ListSnapshotsRequest;
import csi.v1.ListSnapshotsResponse;
import csi.v1.Snapshot;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.VolumeState;
import io.grpc.Status;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes, deletes and lists snapshots. The name makes a create repeatable, and the ID a delete. */
record Snapshots(ControlPlane plane) {
    /** Returns once the snapshot is taken, when it is also ready. */
    Snapshot create(CreateSnapshotRequest request) {
        SnapshotName name = SnapshotHandle.nameFor(GrpcCalls.required(request.getName(), "name"));
        GrpcCalls.required(request.getSourceVolumeId(), "source_volume_id");
        refuseParameters(request.getParametersMap());
        VolumeHandle volume = VolumeHandle.existing(request.getSourceVolumeId());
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
    }

    ListSnapshotsResponse list(ListSnapshotsRequest request) {
        Pagination pagination = new Pagination(request.getMaxEntries(), request.getStartingToken());
        ListSnapshotsResponse.Builder page = ListSnapshotsResponse.newBuilder();
        String next = pagination.fill(
                matching(request.getSnapshotId(), request.getSourceVolumeId()).filter(Snapshots::isReady),
                snapshot -> SnapshotHandle.of(snapshot).toString(),
                snapshot -> page.addEntriesBuilder().setSnapshot(present(snapshot)));
        return page.setNextToken(next).build();
    }

    Optional<SnapshotInfo> find(SnapshotHandle handle) {
        return plane.client().snapshots().find(handle.volume()).stream()
                .filter(snapshot -> snapshot.id().equals(handle.id()))
                .findFirst();
    }

    /** Those that somebody asked for and has not deleted. A schedule's, and those taken for a copy, were never meant to last. */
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

    private Stream<SnapshotInfo> matching(String snapshotId, String volumeId) {
        Optional<VolumeHandle> volume = VolumeHandle.parse(volumeId);
        if (snapshotId.isEmpty()) {
            return volumeId.isEmpty() ? everywhere() : volume.stream().flatMap(this::of);
        }
        return SnapshotHandle.parse(snapshotId).flatMap(this::find).stream()
                .filter(snapshot -> volumeId.isEmpty() || volume.equals(Optional.of(volumeOf(snapshot))));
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

    private static void refuseParameters(Map<String, String> parameters) {
        for (String key : parameters.keySet()) {
            if (!key.startsWith(ClassParameters.SIDECARS)) {
                throw GrpcCalls.invalid("Unknown parameter " + Refusal.quote(key)
                        + ". A VolumeSnapshotClass of Holdfast's takes none.");
            }
        }
    }

    private static VolumeHandle volumeOf(SnapshotInfo snapshot) {
        return new VolumeHandle(snapshot.volume(), snapshot.volumeId());
    }

    private static Snapshot present(SnapshotInfo snapshot) {
        Instant taken = Objects.requireNonNull(snapshot.takenAt());
        return Snapshot.newBuilder()
                .setSnapshotId(SnapshotHandle.of(snapshot).toString())
                .setSourceVolumeId(volumeOf(snapshot).toString())
                .setSizeBytes(Objects.requireNonNull(snapshot.sizeBytes()).bytes())
                .setCreationTime(Timestamp.newBuilder()
                        .setSeconds(taken.getEpochSecond())
                        .setNanos(taken.getNano()))
                .setReadyToUse(true)
                .build();
    }
}
