package dev.holdfast.sagas.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TimetableTest {
    /** 1 January 2027 is a Friday. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0       | 0 * * * *   | 2027-01-01T00:10:00Z |                      | 2027-01-01T02:00:00Z
            0       | 0 * * * *   | 2026-01-01T00:00:00Z | 2027-01-01T05:00:01Z | 2027-01-01T07:00:00Z
            0       | 0 2 * * 1-5 | 2026-01-01T00:00:00Z | 2027-01-01T02:00:01Z | 2027-01-05T02:00:00Z
            0       | @monthly    | 2027-01-15T00:00:00Z |                      | 2027-02-02T00:00:00Z
            3600    |             | 2027-01-01T00:10:00Z |                      | 2027-01-01T01:10:00Z
            3600    |             | 2026-01-01T00:00:00Z | 2027-01-01T05:00:01Z | 2027-01-01T07:00:00Z
            2592000 |             | 2027-01-01T00:10:00Z |                      | 2027-01-02T00:10:00Z
            """)
    void aRunIsOverdueAfterAPeriodOrADay(long every, String cron, Instant since, Instant last, Instant from) {
        Schedule schedule =
                new Schedule(new ScheduleName("s"), every, 1, cron, null, null, null, null, null, null, null);

        assertThat(new Timetable(from.minusSeconds(1)).isOverdue(schedule, since, last))
                .isFalse();
        assertThat(IntStream.range(0, 100).mapToObj(hours -> from.plus(Duration.ofHours(hours))))
                .allMatch(now -> new Timetable(now).isOverdue(schedule, since, last));
    }
}
