package dev.holdfast.sagas.schedule;

import dev.holdfast.commands.snapshot.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where schedules stand at one moment. Thousands of volumes share a schedule, so each is worked out once. */
public final class Timetable {
    private static final Duration LONGEST_GRACE = Duration.ofDays(1);

    private final Instant now;
    private final Map<Schedule, Period> periods = new HashMap<>();
    private final Map<Schedule, Timetable> beforeGrace = new HashMap<>();

    public Timetable(Instant now) {
        this.now = now;
    }

    public Instant now() {
        return now;
    }

    public Period periodOf(Schedule schedule) {
        return periods.computeIfAbsent(schedule, unused -> periodAt(schedule, now));
    }

    /**
     * Whether the present period lacks its run. Earlier ones are not made up for. A schedule with a period runs as soon as it is set, and one
     * with a cron expression at its next time.
     *
     * @param since when the volume got the schedule
     * @param last when its last good run was taken
     */
    public boolean isDue(Schedule schedule, Instant since, @Nullable Instant last) {
        Instant start = periodOf(schedule).start();
        return (last == null || last.isBefore(start)) && (schedule.cron() == null || since.isBefore(start));
    }

    /** Whether a run is still lacking a whole period after it was due, or a day after it if that is sooner. */
    public boolean isOverdue(Schedule schedule, Instant since, @Nullable Instant last) {
        Timetable then = beforeGrace.computeIfAbsent(schedule, unused -> {
            Instant periodAgo = schedule.cron() == null
                    ? now.minusSeconds(schedule.everySeconds())
                    : periodOf(schedule).start().minusSeconds(1);
            return new Timetable(Collections.max(List.of(periodAgo, now.minus(LONGEST_GRACE))));
        });
        return !since.isAfter(then.now) && then.isDue(schedule, since, last);
    }

    private static Period periodAt(Schedule schedule, Instant moment) {
        if (schedule.cron() != null) {
            return new Cron(schedule.cron(), schedule.zone()).periodAt(moment);
        }
        Instant start = Instant.ofEpochSecond(
                moment.getEpochSecond() - Math.floorMod(moment.getEpochSecond(), schedule.everySeconds()));
        return new Period(start, start.plusSeconds(schedule.everySeconds()));
    }
}
