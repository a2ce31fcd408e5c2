package dev.holdfast.sagas.schedule;

import dev.holdfast.aggregates.backup.TargetState;
import dev.holdfast.commands.TargetCommand.DeleteBackup;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.BackupsView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which of a volume's backups its schedules no longer keep. */
public final class BackupRetention {
    /** {@code note} goes on the audit trail. */
    public record Expired(DeleteBackup command, String note) {}

    private BackupRetention() {}

    /** A listed backup that may yet be cancelled, is on its way out, or is damaged, takes the place of none. */
    public static List<Expired> expired(
            VolumeView volume, TargetName target, TargetState jobs, List<Backup> listed, Set<BackupId> damaged) {
        if (volume.state() == VolumeState.DELETING) {
            return List.of();
        }
        List<Backup> good = listed.stream()
                .filter(backup -> backup.volumeId().equals(volume.id())
                        && jobs.deletionOf(backup.id()).isEmpty()
                        && !volume.backups().hasAbandoned(backup.id())
                        && !isUnfinished(volume.backups(), target, backup.id()))
                .sorted(Comparator.comparing(Backup::takenAt))
                .toList();
        List<Expired> expired = new ArrayList<>();
        for (Schedule schedule : volume.layout().schedules()) {
            if (target.equals(schedule.target())) {
                List<Backup> made = good.stream()
                        .filter(backup -> schedule.name().equals(backup.schedule()))
                        .toList();
                List<Backup> whole = made.stream()
                        .filter(backup -> !damaged.contains(backup.id()))
                        .toList();
                Stream.concat(
                                Retention.expired(schedule, whole, Backup::takenAt).stream(),
                                Retention.expired(schedule, made, Backup::takenAt).stream()
                                        .filter(backup -> damaged.contains(backup.id())))
                        .forEach(backup -> expired.add(new Expired(
                                new DeleteBackup(target, backup.ref(), backup.name()), Retention.note(schedule))));
            }
        }
        return expired;
    }

    private static boolean isUnfinished(BackupsView backups, TargetName target, BackupId id) {
        return backups.running().stream()
                        .anyMatch(running -> running.request().backupId().equals(id))
                && backups.lastOn(target)
                        .filter(last -> last.backupId().equals(id))
                        .isEmpty();
    }
}
