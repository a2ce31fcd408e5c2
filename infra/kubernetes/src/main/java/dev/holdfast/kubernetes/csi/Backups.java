package dev.holdfast.kubernetes.csi;

import csi.v1.Snapshot;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import io.grpc.Context;
import io.grpc.Status;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CSI snapshots that are backups. They are found in their targets, and so need no volume. */
record Backups(ControlPlane plane) {
    /** An application may be frozen until the call returns. */
    private static final Duration POLL = Duration.ofMillis(200);

    private static final int POLLS = 1_500;
    private static final String CREATE = "CreateSnapshot of the backup ";

    /** Returns once the backup's snapshot is taken. The caller repeats the call until the backup is ready. */
    Snapshot create(VolumeHandle volume, BackupName name, @Nullable TargetName target) {
        Optional<BackupInfo> there = taken(volume, name, target);
        if (there.isPresent()) {
            return present(there.get());
        }
        plane.require(volume);
        OperationInfo operation =
                unfinished(volume, name).orElseGet(() -> start(volume, name, target == null ? onlyTarget() : target));
        for (int poll = 0; poll < POLLS && !Context.current().isCancelled(); poll++) {
            there = taken(volume, name, target);
            if (there.isPresent()) {
                return present(there.get());
            } else if (operation.state() != OperationState.RUNNING) {
                throw ended(operation, name);
            }
            operation = plane.client().operation(operation.id(), POLL);
        }
        throw GrpcCalls.failure(
                Status.ABORTED, "Backup " + name + " has no snapshot yet. It waits on: " + operation.waitingOn());
    }

    void delete(BackupHandle handle) {
        find(handle).ifPresent(backup -> {
            ChangeOptions options = ControlPlane.options("DeleteSnapshot");
            try {
                plane.succeed(plane.client().backups().delete(backup.target(), backup.id(), options));
            } catch (ProblemException e) {
                e.rethrowUnless(RefusalCode.BACKUP_NOT_FOUND);
            }
        });
    }

    /** Looks in every target. It is empty only if all have answered, since one that has not may have the backup. */
    Optional<BackupInfo> find(BackupHandle handle) {
        List<TargetName> targets = plane.client().backups().targets().stream()
                .map(TargetInfo::name)
                .sorted(Comparator.comparing(name -> !name.equals(handle.target())))
                .toList();
        ProblemException unanswered = null;
        for (TargetName target : targets) {
            try {
                return Optional.of(plane.client().backups().get(target, handle.id()));
            } catch (ProblemException e) {
                if (unanswered == null && e.problem().status() != 404) {
                    unanswered = e;
                }
            }
        }
        if (unanswered != null) {
            throw unanswered;
        }
        return Optional.empty();
    }

    Stream<BackupInfo> list(@Nullable TargetName target, @Nullable VolumeName volume) {
        return plane.client().backups().list(target, volume).stream();
    }

    /** A backup of this driver's that is still reading the volume. It asks no target, so an absent one holds up no delete. */
    Optional<OperationInfo> running(VolumeHandle volume) {
        return operations(volume)
                .filter(operation -> operation.state() == OperationState.RUNNING)
                .findFirst();
    }

    /** Whether its point in time is fixed, which is when CSI begins to know of it. */
    static boolean isTaken(BackupInfo backup) {
        return backup.takenAt() != null && backup.state() != BackupState.DELETING;
    }

    static Snapshot present(BackupInfo backup) {
        return Snapshot.newBuilder()
                .setSnapshotId(BackupHandle.of(backup).toString())
                .setSourceVolumeId(volumeOf(backup).toString())
                .setSizeBytes(backup.sizeBytes().bytes())
                .setCreationTime(Snapshots.timestamp(Objects.requireNonNull(backup.takenAt())))
                .setReadyToUse(backup.state() == BackupState.READY)
                .build();
    }

    private Optional<BackupInfo> taken(VolumeHandle volume, BackupName name, @Nullable TargetName target) {
        return list(target, volume.name())
                .filter(backup -> backup.name().equals(name) && volumeOf(backup).equals(volume) && isTaken(backup))
                .findFirst();
    }

    /**
     * An earlier call's operation, which is running or has failed. A failure stands: Kubernetes keeps the first ID that it was given, so
     * a second attempt would make the VolumeSnapshot ready with the ID of a backup that does not exist.
     */
    private Optional<OperationInfo> unfinished(VolumeHandle volume, BackupName name) {
        return operations(volume)
                .filter(operation ->
                        Objects.equals(operation.note(), options(name).reason()))
                .filter(operation -> operation.state() != OperationState.SUCCEEDED)
                .reduce((earlier, later) -> later);
    }

    private Stream<OperationInfo> operations(VolumeHandle volume) {
        String prefix = Objects.requireNonNull(ControlPlane.options(CREATE).reason());
        return plane.client().operations(volume.name()).stream()
                .filter(operation -> operation.targetId().equals(volume.id().value()))
                .filter(operation ->
                        operation.note() != null && operation.note().startsWith(prefix));
    }

    private OperationInfo start(VolumeHandle volume, BackupName name, TargetName target) {
        Optional<BackupInfo> other = list(target, null)
                .filter(backup ->
                        backup.name().equals(name) && !volumeOf(backup).equals(volume) && isTaken(backup))
                .findFirst();
        if (other.isPresent()) {
            throw GrpcCalls.failure(
                    Status.ALREADY_EXISTS,
                    "Another backup is named " + name + ", of " + other.get().volume() + ".");
        }
        return plane.client()
                .backups()
                .take(
                        volume.name(),
                        name,
                        new BackupRequest(target, null),
                        options(name).pinnedTo(volume.id()));
    }

    private TargetName onlyTarget() {
        List<TargetName> all = plane.client().backups().targets().stream()
                .map(TargetInfo::name)
                .toList();
        if (all.isEmpty()) {
            throw GrpcCalls.failure(
                    Status.FAILED_PRECONDITION,
                    "There is no backup target. Add one with 'holdfast backup-target add'.");
        } else if (all.size() > 1) {
            throw GrpcCalls.invalid("Set the VolumeSnapshotClass's parameter target to one of " + all + ".");
        }
        return all.get(0);
    }

    private static ChangeOptions options(BackupName name) {
        return ControlPlane.options(CREATE + name, POLL);
    }

    /** The code is a final one, or Kubernetes would not let the VolumeSnapshot be deleted. */
    private static RuntimeException ended(OperationInfo operation, BackupName name) {
        Reason reason = operation.reason();
        return reason == null
                ? GrpcCalls.failure(Status.ABORTED, "Backup " + name + " is not listed in its target. Try again.")
                : GrpcCalls.failure(
                        Status.INTERNAL,
                        "Backup " + name + " (" + operation.id() + ") did not succeed. " + reason.detail()
                                + " Delete the VolumeSnapshot, and create another.");
    }

    private static VolumeHandle volumeOf(BackupInfo backup) {
        return new VolumeHandle(backup.volume(), backup.volumeId());
    }
}
