package dev.holdfast.api.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.TargetName;
import org.jspecify.annotations.Nullable;

/**
 * The body of a schedule. It has {@code every}, a duration such as {@code 1h} or {@code 7d}, or else {@code cron}. Only a schedule of the
 * cluster has a {@code selector}.
 */
@JsonInclude(JsonInclude.Include.NON_NULL) // An older server refuses a field that it does not know.
public record ScheduleRequest(
        @Nullable String every,
        @Nullable Integer keep,
        @Nullable String cron,
        @Nullable String timeZone,
        @Nullable Integer keepHourly,
        @Nullable Integer keepDaily,
        @Nullable Integer keepWeekly,
        @Nullable Integer keepMonthly,
        @Nullable TargetName target,
        @Nullable Selector selector) {
    public ScheduleRequest(String every, int keep) {
        this(every, keep, null, null, null, null, null, null, null, null);
    }

    public static ScheduleRequest of(Schedule schedule) {
        return new ScheduleRequest(
                schedule.cron() == null ? schedule.everySeconds() + "s" : null,
                schedule.keep() == 0 ? null : schedule.keep(),
                schedule.cron(),
                schedule.timeZone(),
                schedule.keepHourly(),
                schedule.keepDaily(),
                schedule.keepWeekly(),
                schedule.keepMonthly(),
                schedule.target(),
                schedule.selector());
    }
}
