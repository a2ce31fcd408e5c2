package dev.holdfast.sagas.request;

import dev.holdfast.aggregates.backup.TargetRules;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.TargetCommand.DeleteBackup;
import dev.holdfast.commands.TargetCommand.DiscardBackup;
import dev.holdfast.commands.TargetCommand.RemoveTarget;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.CancelOperation;
import dev.holdfast.commands.VolumeCommand.ForgetBackup;
import dev.holdfast.commands.VolumeCommand.PromoteStandby;
import dev.holdfast.commands.VolumeCommand.RepeatBackup;
import dev.holdfast.commands.VolumeCommand.TakeBackup;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.volume.BackupsView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.backup.BackupPlanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The requests about backups and their targets. {@code listed} is what the target held when the request arrived. */
public final class BackupRequests {
    private BackupRequests() {}

    public static TargetView target(ViewQueries views, TargetName name) {
        return views.targets().stream()
                .filter(target -> target.name().equals(name))
                .findAny()
                .orElseThrow(() -> TargetRules.notFound(name));
    }

    /** A backup that can be restored. */
    public static Backup ready(TargetView target, List<Backup> listed, BackupId id) {
        if (target.state().deletionOf(id).isPresent()) {
            throw RefusalCode.BACKUP_NOT_FOUND.exception(id + " is being deleted.", "Choose another backup.");
        }
        return listed.stream()
                .filter(backup -> backup.id().equals(id))
                .findAny()
                .map(backup -> readable(target, backup))
                .orElseThrow(() -> notFound(target.name(), id));
    }

    /** What a standby has to hold before it is promoted. The target must show that there is nothing newer. */
    public static RestorePoint newestFor(Standby standby, TargetView target, List<Backup> listed) {
        Backup newest = BackupPlanner.newest(standby, target, listed)
                .orElseThrow(() -> RefusalCode.TARGET_FAILED.exception(
                        "The backup target " + target.name() + " lists no backup of "
                                + standby.point().volume() + ".",
                        "Check the target."));
        return RestorePoint.of(target.name(), readable(target, newest));
    }

    private static Backup readable(TargetView target, Backup backup) {
        if (!backup.readable()) {
            throw RefusalCode.TARGET_FAILED.exception(
                    "The descriptor " + backup.id() + ".backup in the backup target " + target.name()
                            + " has been altered.",
                    "Put it back from a copy, or choose another backup.");
        }
        return backup;
    }

    /** A repeat gets the first request's answer, as long as the backup is listed. */
    public static Intent take(
            VolumeRequests request,
            TargetView target,
            BackupName name,
            @Nullable SnapshotName snapshot,
            boolean onlyNew,
            List<Backup> listed) {
        VolumeView volume = request.volume();
        Precondition precondition =
                new Precondition(request.ifMatch().on(volume.id()).revision(), onlyNew);
        Optional<Backup> same = listed.stream()
                .filter(backup -> backup.name().equals(name)
                        && target.state().deletionOf(backup.id()).isEmpty())
                .filter(backup -> !volume.backups().hasAbandoned(backup.id()))
                .findAny();
        boolean running = volume.backups().running().stream()
                .anyMatch(each -> each.request().name().equals(name)
                        && each.request().target().equals(target.name()));
        if (same.isPresent() && !running) {
            if (onlyNew) {
                throw Precondition.nameTaken(name, volume.name() + " has a backup of that name already");
            }
            return Intent.send(new RepeatBackup(volume.id(), precondition));
        }
        SnapshotId snapshotId = snapshot == null || running
                ? null
                : Lookups.readySnapshot(volume, snapshot).id();
        TakeBackup take = new TakeBackup(volume.id(), name, target.name(), snapshotId, null, precondition);
        VolumeCommand command =
                running || snapshot != null ? take : VolumeChecks.withoutAbsent(request.views(), volume, take);
        // The volume would take the request for a repeat of its last backup, if another cluster has deleted that.
        return volume.backups()
                .lastOn(target.name())
                .filter(last -> last.name().equals(name) && !running)
                .map(last -> Intent.send(new ForgetBackup(volume.id(), target.name(), last.backupId()), command))
                .orElseGet(() -> Intent.send(command));
    }

    /** It cancels a backup that is still being taken. */
    public static Intent delete(
            ViewQueries views, TargetName name, BackupId id, Function<TargetView, List<Backup>> listing) {
        TargetView target = target(views, name);
        for (VolumeView volume : views.volumesUsingTargets()) {
            for (BackupsView.Running running : volume.backups().running()) {
                if (running.request().backupId().equals(id)
                        && running.request().target().equals(name)) {
                    return Intent.send(
                            new CancelOperation(volume.id(), running.operationId(), Precondition.NONE),
                            new DiscardBackup(
                                    target.name(),
                                    new BackupRef(volume.id(), id),
                                    running.request().name()));
                }
            }
            if (volume.restoring().filter(point -> point.id().equals(id)).isPresent()) {
                throw RefusalCode.TARGET_IN_USE.exception(
                        id + " is being restored into " + volume.name() + ".", "Wait for that, or cancel it.");
            }
        }
        return listing.apply(target).stream()
                .filter(backup -> backup.id().equals(id))
                .map(backup -> new DeleteBackup(target.name(), backup.ref(), backup.name()))
                .findAny()
                .or(() -> target.state()
                        .deletionOf(id)
                        .map(doomed -> new DeleteBackup(target.name(), doomed.backup(), doomed.name())))
                .map(Intent::send)
                .orElseThrow(() -> notFound(target.name(), id));
    }

    /** With {@code force}, the clean-ups that are owed are given up. */
    public static Intent removeTarget(ViewQueries views, TargetName name, boolean force) {
        ScheduleChecks.refuseIfScheduled(views, name);
        for (VolumeView volume : views.volumesUsingTargets()) {
            if (volume.targetsInUse().contains(name)) {
                throw RefusalCode.TARGET_IN_USE.exception(
                        volume.name() + " is using " + name + ", for a backup, a restore or as a standby.",
                        "Wait for its operation, or promote or delete the standby.");
            }
        }
        TargetView target = target(views, name);
        List<VolumeView> volumes = views.volumes();
        if (!force && (target.owesCleanUp() || volumes.stream().anyMatch(target::hasYetToHearFrom))) {
            throw TargetRules.owesCleanUp(name);
        }
        List<Command> commands = new ArrayList<>();
        volumes.stream()
                .filter(volume -> volume.backups().lastOn(name).isPresent())
                .forEach(volume -> commands.add(new ForgetBackup(volume.id(), name, null)));
        commands.add(new RemoveTarget(name, force));
        return new Intent.Send(commands);
    }

    /** Without a {@code newest} backup, the standby is promoted as it is. */
    public static Intent promote(VolumeRequests request, @Nullable RestorePoint newest) {
        VolumeView volume = request.volume();
        PromoteStandby promote =
                new PromoteStandby(volume.id(), newest, request.ifMatch().on(volume.id()));
        boolean behind = newest != null
                && volume.layout()
                        .standby()
                        .filter(standby -> standby.isBehind(newest))
                        .isPresent();
        return Intent.send(behind ? VolumeChecks.withoutAbsent(request.views(), volume, promote) : promote);
    }

    public static RefusedException notFound(TargetName target, BackupId id) {
        return RefusalCode.BACKUP_NOT_FOUND.exception(
                "The backup target " + target + " lists no backup " + id + ".",
                "List them with 'holdfast backup list'.");
    }
}
