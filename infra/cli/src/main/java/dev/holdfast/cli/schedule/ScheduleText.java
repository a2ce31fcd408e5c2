package dev.holdfast.cli.schedule;

import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.snapshot.Schedule;
import java.time.Duration;
import java.util.List;

/** Schedules, for people. */
public final class ScheduleText {
    private ScheduleText() {}

    public static String phrase(Schedule schedule) {
        return schedule.name() + " (" + times(schedule) + ", keeps " + schedule.describeKept()
                + (schedule.target() == null ? "" : " on " + schedule.target())
                + (schedule.ofCluster() ? ", for " + schedule.selector() : "") + ")";
    }

    static Table table(List<ScheduleInfo> schedules) {
        Table table =
                new Table().row("SCHEDULE", "EVERY", "KEEP", "NEXT", "CRON", "ZONE", "TARGET", "SELECTOR", "VOLUMES");
        schedules.forEach(each -> table.row(
                each.name(),
                each.cron() == null ? every(each.schedule()) : null,
                each.schedule().describeKept(),
                each.nextAt(),
                each.cron(),
                each.timeZone(),
                each.target(),
                each.selector(),
                each.volumeCount()));
        return table;
    }

    static List<String> describe(ScheduleInfo info) {
        return new Table()
                .field("Name", info.name())
                .field("Takes", info.target() == null ? "snapshots" : "backups to " + info.target())
                .field("When", times(info.schedule()))
                .field("Keeps", info.schedule().describeKept())
                .field("Next", info.nextAt())
                .field("Selector", info.selector())
                .field("Volumes", info.volumeCount())
                .lines();
    }

    private static String times(Schedule schedule) {
        return schedule.describeTimes(every(schedule));
    }

    private static String every(Schedule schedule) {
        return Durations.format(Duration.ofSeconds(schedule.everySeconds()));
    }
}
