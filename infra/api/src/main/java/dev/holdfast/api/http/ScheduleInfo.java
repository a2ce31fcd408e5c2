package dev.holdfast.api.http;

import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.TargetName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Schedule}, and what only a running server knows of it.
 *
 * @param nextAt when its next period begins
 * @param volumeCount how many volumes its selector matches, if the cluster's schedules were asked for
 */
public record ScheduleInfo(
        ScheduleName name,
        long everySeconds,
        int keep,
        @Nullable String cron,
        @Nullable String timeZone,
        @Nullable Integer keepHourly,
        @Nullable Integer keepDaily,
        @Nullable Integer keepWeekly,
        @Nullable Integer keepMonthly,
        @Nullable TargetName target,
        @Nullable Selector selector,
        Instant nextAt,
        @Nullable Integer volumeCount) {
    public static ScheduleInfo of(Schedule schedule, Instant nextAt, @Nullable Integer volumeCount) {
        return new ScheduleInfo(
                schedule.name(),
                schedule.everySeconds(),
                schedule.keep(),
                schedule.cron(),
                schedule.timeZone(),
                schedule.keepHourly(),
                schedule.keepDaily(),
                schedule.keepWeekly(),
                schedule.keepMonthly(),
                schedule.target(),
                schedule.selector(),
                nextAt,
                volumeCount);
    }

    public Schedule schedule() {
        return new Schedule(
                name,
                everySeconds,
                keep,
                cron,
                timeZone,
                keepHourly,
                keepDaily,
                keepWeekly,
                keepMonthly,
                target,
                selector);
    }
}
