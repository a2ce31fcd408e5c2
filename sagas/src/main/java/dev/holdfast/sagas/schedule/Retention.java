package dev.holdfast.sagas.schedule;

import dev.holdfast.commands.snapshot.Schedule;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a schedule no longer keeps. It counts what there is and knows no clock, so nothing expires while runs fail. */
public final class Retention {
    private Retention() {}

    /** Both lists have the oldest first. */
    public static <T> List<T> expired(Schedule schedule, List<T> made, Function<T, Instant> takenAt) {
        List<ZonedDateTime> times = made.stream()
                .map(takenAt)
                .map(time -> time.atZone(schedule.zone()))
                .toList();
        BitSet kept = new BitSet();
        kept.set(Math.max(0, made.size() - schedule.keep()), made.size());
        // With its offset, so that an hour that the clocks repeat counts twice.
        kept.or(newestOfEach(
                times, schedule.keepHourly(), time -> time.toOffsetDateTime().truncatedTo(ChronoUnit.HOURS)));
        kept.or(newestOfEach(times, schedule.keepDaily(), ZonedDateTime::toLocalDate));
        kept.or(newestOfEach(
                times, schedule.keepWeekly(), time -> time.toLocalDate().with(DayOfWeek.MONDAY)));
        kept.or(newestOfEach(times, schedule.keepMonthly(), YearMonth::from));
        return IntStream.range(0, made.size())
                .filter(index -> !kept.get(index))
                .mapToObj(made::get)
                .toList();
    }

    /** Why something has expired, for the audit trail. */
    public static String note(Schedule schedule) {
        return "The schedule " + schedule.name() + " keeps " + schedule.describeKept() + ".";
    }

    private static BitSet newestOfEach(
            List<ZonedDateTime> times, @Nullable Integer count, Function<ZonedDateTime, Object> span) {
        BitSet kept = new BitSet();
        Set<Object> seen = new HashSet<>();
        for (int index = times.size() - 1; index >= 0 && count != null && seen.size() < count; index--) {
            kept.set(index, seen.add(span.apply(times.get(index))));
        }
        return kept;
    }
}
