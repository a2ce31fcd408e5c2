package dev.holdfast.projections.volume;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.SkippedSchedule;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Since when a volume has had its schedules, and those of the cluster that it cannot follow.
 *
 * @param since by name, when each got its present times and target. It lacks those from before a recovery. It also lacks snapshot
 *     schedules with a period, which do not need it, so that the rows of format 3 equal a replay.
 */
public record SchedulesView(Map<String, Instant> since, List<Skipped> skipped) {
    static final SchedulesView NONE = new SchedulesView(Map.of(), List.of());

    public record Skipped(SkippedSchedule what, Instant since) {}

    /** {@code before} and {@code after} are the schedules that it follows. */
    SchedulesView on(Logged logged, List<Schedule> before, List<Schedule> after) {
        Map<String, Instant> next = new TreeMap<>();
        for (Schedule schedule : after) {
            String name = schedule.name().value();
            Instant from = before.stream().anyMatch(schedule::runsLike) ? since.get(name) : logged.time();
            if (from != null && (schedule.cron() != null || schedule.target() != null)) {
                next.put(name, from);
            }
        }
        return new SchedulesView(
                next,
                logged.event() instanceof SnapshotEvent.SchedulesAssigned assigned
                        ? assigned.skipped().stream()
                                .map(what -> new Skipped(
                                        what, skippedSince(what.schedule()).orElse(logged.time())))
                                .toList()
                        : skipped);
    }

    private Optional<Instant> skippedSince(Schedule schedule) {
        return skipped.stream()
                .filter(earlier -> earlier.what().schedule().runsLike(schedule))
                .map(Skipped::since)
                .findFirst();
    }
}
