package dev.holdfast.sagas.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RetentionTest {
    @Test
    void daysWeeksAndMonthsAreThoseOfTheSchedulesZone() {
        // In Auckland, each day begins at 11:00 UTC of the one before. 4 January 2027 is a Monday.
        List<Instant> made = Stream.of(
                        "2026-12-31T10:00",
                        "2026-12-31T12:00",
                        "2027-01-03T10:00",
                        "2027-01-03T12:00",
                        "2027-01-04T10:00",
                        "2027-01-04T12:00")
                .map(time -> Instant.parse(time + ":00Z"))
                .toList();

        assertThat(kept(keeping("Pacific/Auckland", 0, 0, 3, 0, 0), made))
                .containsExactly(made.get(2), made.get(4), made.get(5));
        assertThat(kept(keeping("Pacific/Auckland", 0, 0, 0, 9, 0), made)).containsExactly(made.get(2), made.get(5));
        assertThat(kept(keeping("Pacific/Auckland", 0, 0, 0, 0, 9), made)).containsExactly(made.get(0), made.get(5));
        assertThat(kept(keeping("UTC", 2, 0, 0, 0, 9), made)).containsExactly(made.get(1), made.get(4), made.get(5));
    }

    @Test
    void anHourThatTheClocksRepeatCountsTwice() {
        List<Instant> made = Stream.of("00:10", "00:50", "01:10", "01:50")
                .map(time -> Instant.parse("2027-10-31T" + time + ":00Z"))
                .toList();

        assertThat(kept(keeping("Europe/Berlin", 0, 5, 0, 0, 0), made)).containsExactly(made.get(1), made.get(3));
    }

    @Property(tries = 200, seed = "1")
    void pruningAfterEachRunLeavesWhatTheRulesPickFromAllRuns(@ForAll Random random) {
        int[] counts = random.ints(5, -3, 6).map(count -> Math.max(0, count)).toArray();
        counts[random.nextInt(5)]++;
        Schedule schedule = keeping("America/St_Johns", counts);
        List<Instant> all = new ArrayList<>();
        List<Instant> left = new ArrayList<>();
        Instant now = Instant.parse("2026-10-01T00:00:00Z");
        for (int run = 0; run < 80; run++) {
            now = now.plusSeconds(1 + random.nextInt(1 << (10 + random.nextInt(12))));
            all.add(now);
            left.add(now);
            left = kept(schedule, left);
            assertThat(left).endsWith(now).hasSizeLessThan(schedule.snapshotsNeeded());
        }

        Set<Instant> expected = new TreeSet<>();
        List<DateTimeFormatter> spans = List.of(
                DateTimeFormatter.ISO_INSTANT,
                DateTimeFormatter.ofPattern("uuuu-MM-dd HH xxx"),
                DateTimeFormatter.ISO_LOCAL_DATE,
                DateTimeFormatter.ofPattern("YYYY-ww", Locale.GERMANY),
                DateTimeFormatter.ofPattern("uuuu-MM"));
        for (int rule = 0; rule < counts.length; rule++) {
            all.stream()
                    .collect(Collectors.toMap(
                            spans.get(rule).withZone(schedule.zone())::format, time -> time, (older, newer) -> newer))
                    .values()
                    .stream()
                    .sorted(Comparator.reverseOrder())
                    .limit(counts[rule])
                    .forEach(expected::add);
        }
        assertThat(left).containsExactlyElementsOf(expected);
    }

    @ParameterizedTest
    @CsvSource({"0,0", "1,-1", "64,0", "60,5", "2147483647,2147483647"})
    void aScheduleKeepsSomethingAndNoMoreThanAVolumeHolds(int newest, int daily) {
        assertThatThrownBy(() -> keeping("UTC", newest, 0, daily, 0, 0)).hasMessageContaining("cannot keep");
    }

    private static List<Instant> kept(Schedule schedule, List<Instant> made) {
        List<Instant> kept = new ArrayList<>(made);
        kept.removeAll(Retention.expired(schedule, made, time -> time));
        return kept;
    }

    private static Schedule keeping(String zone, int... counts) {
        return new Schedule(
                new ScheduleName("s"),
                60,
                counts[0],
                null,
                zone,
                counts[1],
                counts[2],
                counts[3],
                counts[4],
                null,
                null);
    }
}
