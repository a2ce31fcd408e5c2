package dev.holdfast.sagas.schedule;

import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a volume is backed up to one target.
 *
 * @param takenAt that of its last good backup there, if it has one
 * @param overdue whether a schedule should clearly have taken a later one
 */
public record BackupAge(
        VolumeName volume, TargetName target, @Nullable Instant takenAt, boolean overdue) {
    /** For each target that has a backup of the volume, or that a schedule is meant to send one to. */
    public static List<BackupAge> of(VolumeView volume, Timetable timetable, Set<BackupId> damaged) {
        Map<Schedule, Instant> since = new LinkedHashMap<>();
        if (volume.state() != VolumeState.DELETING && volume.layout().standby().isEmpty()) {
            volume.layout().schedules().forEach(schedule -> since.put(schedule, volume.scheduledSince(schedule)));
            volume.chores()
                    .schedules()
                    .skipped()
                    .forEach(skipped -> since.put(skipped.what().schedule(), skipped.since()));
        }
        return Stream.concat(
                        volume.backups().last().stream().map(BackupCompleted::target),
                        since.keySet().stream().flatMap(schedule -> Stream.ofNullable(schedule.target())))
                .distinct()
                .map(target -> {
                    Instant last = volume.backups()
                            .lastOn(target)
                            .filter(backup -> !damaged.contains(backup.backupId()))
                            .map(BackupCompleted::takenAt)
                            .orElse(null);
                    boolean overdue = since.entrySet().stream()
                            .anyMatch(entry -> target.equals(entry.getKey().target())
                                    && timetable.isOverdue(entry.getKey(), entry.getValue(), last));
                    return new BackupAge(volume.name(), target, last, overdue);
                })
                .toList();
    }
}
