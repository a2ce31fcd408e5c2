package dev.holdfast.server.http.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.sagas.schedule.Cron;
import dev.holdfast.sagas.schedule.Timetable;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Schedules as requests and answers have them. */
final class Schedules {
    private static final String EXAMPLE =
            "{\"every\": \"1h\", \"keep\": 24} or {\"cron\": \"30 2 * * *\", \"keepDaily\": 7}";

    private Schedules() {}

    static Schedule parse(String name, InputStream body) {
        ScheduleRequest request = Bodies.fromUser(body, ScheduleRequest.class);
        long every = request.every() == null && request.cron() != null
                ? 0
                : Parameters.duration("every", Bodies.required(request.every(), "every", EXAMPLE), Schedule.LONGEST)
                        .toSeconds();
        return new Schedule(
                new ScheduleName(name),
                every,
                requireNonNullElse(request.keep(), 0),
                request.cron() == null ? null : Cron.check(request.cron()),
                request.timeZone() == null ? null : Cron.checkZone(request.timeZone()),
                request.keepHourly(),
                request.keepDaily(),
                request.keepWeekly(),
                request.keepMonthly(),
                request.target(),
                request.selector());
    }

    /** {@code all} is sorted by name. */
    static Page<ScheduleInfo> page(PageQuery query, List<Schedule> all, Function<Schedule, ScheduleInfo> present) {
        String after = Parameters.afterName(query.after);
        return query.page(
                limit -> all.stream()
                        .filter(schedule -> schedule.name().value().compareTo(after) > 0)
                        .limit(limit)
                        .toList(),
                Schedule::name,
                found -> found.stream().map(present).toList());
    }

    static ScheduleInfo present(Schedule schedule, @Nullable Integer volumeCount) {
        return ScheduleInfo.of(
                schedule, new Timetable(Instant.now()).periodOf(schedule).end(), volumeCount);
    }
}
