package dev.holdfast.cli.schedule;

import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.TargetName;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** When a schedule runs, what it takes, and what it keeps. */
public final class ScheduleFlags {
    @Option(
            names = "--every",
            paramLabel = "TIME",
            description = "Such as 15m, 1h or 7d. Periods count from midnight UTC.")
    @Nullable
    Duration every;

    @Option(
            names = "--cron",
            paramLabel = "EXPRESSION",
            description = "In place of --every, such as '30 2 * * mon-fri' or @daily.")
    @Nullable
    String cron;

    @Option(
            names = {"--time-zone", "--timezone"},
            paramLabel = "ZONE",
            description = "Of --cron and of the days that are kept, such as Europe/Berlin. Default: UTC.")
    @Nullable
    String timeZone;

    @Option(
            names = "--target",
            paramLabel = "TARGET",
            description = "Take backups to this target, instead of snapshots.")
    @Nullable
    TargetName target;

    @Option(names = "--keep", paramLabel = "N", description = "Keep the newest N.")
    int keep;

    @Option(
            names = "--keep-hourly",
            paramLabel = "N",
            description = "Keep the newest of each of the last N hours that have one.")
    @Nullable
    Integer hourly;

    @Option(names = "--keep-daily", paramLabel = "N", description = "Likewise for days.")
    @Nullable
    Integer daily;

    @Option(names = "--keep-weekly", paramLabel = "N", description = "Likewise for weeks, which begin on Monday.")
    @Nullable
    Integer weekly;

    @Option(names = "--keep-monthly", paramLabel = "N", description = "Likewise for months.")
    @Nullable
    Integer monthly;

    Schedule schedule(ScheduleName name, @Nullable Selector selector) {
        if ((every == null) == (cron == null)) {
            throw new Failure(ExitCode.BAD_INPUT, "Give either --every or --cron.");
        } else if (keep == 0 && Stream.of(hourly, daily, weekly, monthly).allMatch(Objects::isNull)) {
            throw new Failure(
                    ExitCode.BAD_INPUT,
                    "Say what stays, with --keep, --keep-hourly, --keep-daily, --keep-weekly or --keep-monthly.");
        }
        return new Schedule(
                name,
                every == null ? 0 : every.toSeconds(),
                keep,
                cron,
                timeZone,
                hourly,
                daily,
                weekly,
                monthly,
                target,
                selector);
    }
}
