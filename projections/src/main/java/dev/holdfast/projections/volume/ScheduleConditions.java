package dev.holdfast.projections.volume;

import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.volume.VolumeCondition;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Why a volume's schedules take no snapshots or backups. */
public final class ScheduleConditions {
    private ScheduleConditions() {}

    /** At most one for each schedule. */
    public static List<VolumeCondition> of(VolumeView volume) {
        return Stream.concat(
                        volume.layout().schedules().stream()
                                .flatMap(schedule ->
                                        refusal(volume, schedule).or(() -> failure(volume, schedule)).stream()),
                        volume.chores().schedules().skipped().stream()
                                .map(skipped -> condition(
                                        skipped.what().schedule(),
                                        skipped.what().detail(),
                                        skipped.since())))
                .toList();
    }

    private static Optional<VolumeCondition> refusal(VolumeView volume, Schedule schedule) {
        return volume.chores().refused().stream()
                .filter(refused -> refused.schedule().equals(schedule.name()))
                .map(refused -> condition(schedule, refused.detail(), refused.since()))
                .findAny();
    }

    private static Optional<VolumeCondition> failure(VolumeView volume, Schedule schedule) {
        return Optional.ofNullable(schedule.target())
                .flatMap(volume.backups()::failureOn)
                .filter(failure -> schedule.name().equals(failure.request().schedule()))
                .map(failure -> condition(
                        schedule,
                        "Its last backup to " + schedule.target() + " failed, and it tries again. "
                                + failure.setback().detail(),
                        failure.setback().at()));
    }

    private static VolumeCondition condition(Schedule schedule, String detail, Instant since) {
        return new VolumeCondition(
                VolumeCondition.Code.SCHEDULE_REFUSED,
                (schedule.ofCluster() ? "The cluster's schedule " : "The schedule ") + schedule.name() + " takes no "
                        + (schedule.target() == null ? "snapshots. " : "backups. ") + detail,
                since);
    }
}
