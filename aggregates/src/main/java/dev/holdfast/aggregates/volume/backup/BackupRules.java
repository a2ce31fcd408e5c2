package dev.holdfast.aggregates.volume.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.LocalVolumeRules;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.ScheduleRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotDeleteRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.state.LastBackups;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.ForgetBackup;
import dev.holdfast.commands.VolumeCommand.TakeBackup;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.event.BackupEvent.BackupAbandoned;
import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.event.BackupEvent.BackupForgotten;
import dev.holdfast.commands.event.BackupEvent.BackupPlanned;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.TransferEvent.ServerChosen;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import java.util.Optional;

/** Backing a snapshot up. Its layers never change meanwhile, so attaches and repairs go on beside it. */
public final class BackupRules {
    /** The most backups of a volume that may run or wait. */
    public static final int MAX_RUNNING = 8;

    private static final int MAX_ATTEMPTS = 10;

    private BackupRules() {}

    public static Reply take(VolumeChange change, TakeBackup command) {
        Volume volume = change.volume();
        LocalVolumeRules.checkRead(volume, OperationKind.BACKUP);
        Optional<OperationId> same = takerOf(volume, command);
        if (same.isPresent() && command.precondition().newName()) {
            throw Precondition.nameTaken(command.name(), volume.name() + " has a backup of that name already");
        } else if (same.isPresent()) {
            return new Reply.Accepted(same.get());
        } else if (command.schedule() != null
                && !ScheduleRules.admitsRun(change, command.schedule(), command.target())) {
            return new Reply.Noted();
        } else if (running(volume).size() >= MAX_RUNNING) {
            throw Conflicts.busy(volume, running(volume).get(0));
        }
        LayoutRules.requireUsable(volume, OperationKind.BACKUP);
        SnapshotId named = command.snapshotId();
        SnapshotId snapshot = named == null
                ? SnapshotId.next(change.ids())
                : SnapshotRules.ready(volume, named).id();
        OperationId operation = change.start(OperationKind.BACKUP);
        change.lead(new BackupRequested(
                BackupId.next(change.ids()), command.name(), command.target(), snapshot, command.schedule()));
        if (named == null) {
            SnapshotRules.startTemporary(change, snapshot);
        }
        return new Reply.Accepted(operation);
    }

    /** Lets go of the base, if that is the backup, or whichever it is. */
    public static void forget(VolumeChange change, ForgetBackup command) {
        change.volume()
                .lastBackups()
                .on(command.target())
                .filter(last ->
                        command.backupId() == null || last.base().backupId().equals(command.backupId()))
                .ifPresent(last -> {
                    change.emit(new BackupForgotten(last.target()));
                    SnapshotDeleteRules.doomIfSpent(change, null, last.base().snapshotId());
                });
    }

    public static void abandon(VolumeChange change, Operation operation, Reason reason) {
        BackupRequested request = requestOf(operation);
        boolean begun = operation.last(ServerChosen.class).isPresent();
        change.emit(
                operation.id(),
                new BackupAbandoned(request.backupId(), request.name(), request.target(), begun, reason));
    }

    /** Begins an attempt. What an earlier one has stored is not sent again. */
    static void plan(VolumeChange change, Operation operation, Reason otherwise) {
        if (operation.all(BackupPlanned.class).size() >= MAX_ATTEMPTS) {
            change.stop(operation, otherwise);
        } else {
            change.emit(
                    operation.id(),
                    new BackupPlanned(baseFor(change.volume(), operation).orElse(null)));
        }
    }

    static void complete(VolumeChange change, Operation operation, Outcome.Uploaded done) {
        BackupRequested request = requestOf(operation);
        Optional<LastBackups.Last> before = change.volume().lastBackups().on(request.target());
        Size size = requireNonNull(
                change.volume().snapshotReadBy(operation).orElseThrow().sizeBytes());
        change.lead(new BackupCompleted(
                request.backupId(),
                request.name(),
                request.target(),
                request.snapshotId(),
                request.schedule(),
                size,
                done.uploadedBytes(),
                done.takenAt()));
        before.ifPresent(last -> SnapshotDeleteRules.doomIfSpent(
                change, operation.id(), last.base().snapshotId()));
    }

    static BackupRequested requestOf(Operation operation) {
        return operation.fact(BackupRequested.class);
    }

    /** The layers above a snapshot tell only what was written after it. */
    private static Optional<BackupBase> baseFor(Volume volume, Operation operation) {
        List<SnapshotId> ready = volume.layout().in(SnapshotState.READY).stream()
                .map(Snapshot::id)
                .toList();
        List<SnapshotId> older = ready.subList(0, ready.indexOf(operation.snapshotRead()) + 1);
        return volume.lastBackups()
                .on(requestOf(operation).target())
                .filter(LastBackups.Last::exact)
                .map(LastBackups.Last::base)
                .filter(base -> older.contains(base.snapshotId()));
    }

    private static Optional<OperationId> takerOf(Volume volume, TakeBackup command) {
        for (Operation operation : running(volume)) {
            BackupRequested request = requestOf(operation);
            if (request.name().equals(command.name()) && request.target().equals(command.target())) {
                return Optional.of(operation.id());
            }
        }
        return volume.lastBackups()
                .on(command.target())
                .filter(last -> last.name().equals(command.name()))
                .map(LastBackups.Last::takenBy);
    }

    private static List<Operation> running(Volume volume) {
        return volume.operations().all().stream()
                .filter(operation -> operation.is(OperationKind.BACKUP))
                .toList();
    }

    /** Backups to one target go in order, so that each is the base of the next. */
    public static final class AwaitEarlier implements StepRule {
        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return running(volume).stream()
                    .takeWhile(earlier -> !earlier.id().equals(operation.id()))
                    .noneMatch(earlier -> requestOf(earlier)
                            .target()
                            .equals(requestOf(operation).target()));
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            change.emit(
                    operation.id(),
                    new BackupPlanned(baseFor(change.volume(), operation).orElse(null)));
        }
    }
}
