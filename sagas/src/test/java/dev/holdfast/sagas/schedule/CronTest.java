package dev.holdfast.sagas.schedule;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.refusal.RefusedException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class CronTest {
    private static final int[][] BOUNDS = {{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 7}};

    /** Between them they skip and repeat an hour, half an hour, midnight, and a whole day. */
    private static final List<String> ZONES =
            List.of("Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Havana", "Pacific/Apia");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 0 13 * 5          | UTC              | 2027-01-04T12:00:00Z | 2027-01-08T00:00:00Z 2027-01-13T00:00:00Z
            0 0 * * 0           | UTC              | 2027-01-04T12:00:00Z | 2027-01-10T00:00:00Z
            0 0 * * 7           | UTC              | 2027-01-04T12:00:00Z | 2027-01-10T00:00:00Z
            0 0 * * SUN-mon     | UTC              | 2027-01-04T12:00:00Z | 2027-01-10T00:00:00Z 2027-01-11T00:00:00Z 2027-01-17T00:00:00Z
            0  0 * * Sat-Sun    | UTC              | 2027-01-04T12:00:00Z | 2027-01-09T00:00:00Z 2027-01-10T00:00:00Z 2027-01-16T00:00:00Z
            5 4 1 jAn,JUL *     | asia/kolkata     | 2027-01-04T12:00:00Z | 2027-06-30T22:35:00Z 2027-12-31T22:35:00Z
            0 0 29 2 *          | UTC              | 2027-01-04T12:00:00Z | 2028-02-29T00:00:00Z 2032-02-29T00:00:00Z
            @Daily              | Europe/Berlin    | 2027-03-27T12:00:00Z | 2027-03-27T23:00:00Z 2027-03-28T22:00:00Z
            @weekly             | UTC              | 2027-01-04T12:00:00Z | 2027-01-10T00:00:00Z
            30 2 * * *          | America/New_York | 2027-03-13T12:00:00Z | 2027-03-14T07:00:00Z 2027-03-15T06:30:00Z
            30 1 * * *          | America/New_York | 2027-11-06T12:00:00Z | 2027-11-07T05:30:00Z 2027-11-08T06:30:00Z
            """)
    void itRunsWhenACrontabWould(String expression, String zone, Instant from, String times) {
        Cron cron = new Cron(Cron.check(expression), ZoneId.of(Cron.checkZone(zone)));
        List<Instant> expected = Stream.of(times.split(" ")).map(Instant::parse).toList();

        assertThat(Stream.iterate(from, time -> cron.periodAt(time).end())
                        .skip(1)
                        .limit(expected.size()))
                .containsExactlyElementsOf(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "* * * *",
                "0 0 0 * * *",
                "60 * * * *",
                "*/0 * * * *",
                "0 0 30 2 *",
                "0 0 * * 8",
                "@reboot",
                "0 1|2 * * *",
                "0 0 * * fri-mon"
            })
    void whatCannotRunIsRefused(String expression) {
        assertThatThrownBy(() -> Cron.check(expression))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("cron expression");
    }

    @Property(tries = 500, seed = "1")
    void whateverIsAcceptedHasAPeriod(@ForAll Random random) {
        List<String> parts =
                List.of("*", "*", "1", "2", "7", "0", "31", "/", "-", ",", "sun", "feb", "l", "w", "99999999999");
        String given = Stream.generate(() -> random.ints(
                                random.nextInt(4) == 0 ? 1 + random.nextInt(5) : 1,
                                0,
                                random.nextInt(3) == 0 ? parts.size() : 4)
                        .mapToObj(parts::get)
                        .collect(joining()))
                .limit(5)
                .collect(joining(" "));
        String expression;
        try {
            expression = Cron.check(given);
        } catch (RefusedException e) {
            assertThat(e).hasMessageContaining("cron expression");
            return;
        }
        Instant now = Instant.parse("2030-01-01T00:00:07Z").plusSeconds(random.nextInt(100_000_000));
        Period period = new Cron(expression, ZoneOffset.UTC).periodAt(now);
        assertThat(now).as(given).isAfterOrEqualTo(period.start()).isBefore(period.end());
    }

    /** The reference is a wall clock that is read every minute, and runs whatever it has reached for the first time. */
    @Property(tries = 100, seed = "1")
    void itAgreesWithAWallClockAroundEveryKindOfChange(@ForAll Random random) {
        ZoneId zone = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())));
        Instant change = zone.getRules()
                .nextTransition(Instant.parse("2011-01-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(700))))
                .getInstant();
        List<Field> fields =
                IntStream.range(0, 5).mapToObj(index -> field(random, index)).toList();
        String expression = fields.stream().map(Field::text).collect(joining(" "));
        Cron cron = new Cron(expression, zone);

        Instant from = change.minus(Duration.ofDays(35));
        NavigableSet<Instant> runs = new TreeSet<>();
        LocalDateTime reached = LocalDateTime.ofInstant(from, zone);
        for (Instant now = from; now.isBefore(change.plus(Duration.ofDays(35))); now = now.plusSeconds(60)) {
            for (LocalDateTime reading = LocalDateTime.ofInstant(now, zone); reached.isBefore(reading); ) {
                reached = reached.plusMinutes(1);
                if (matches(fields, reached)) {
                    runs.add(now);
                }
            }
        }
        for (int probe = 0; probe < 20; probe++) {
            Instant now = change.plusSeconds(
                    probe % 2 == 0 ? 1800L * (probe / 2 - 4) : random.nextInt(4_000_000) - 2_000_000);
            Period period = cron.periodAt(now);
            NavigableSet<Instant> within = runs.subSet(period.start(), true, period.end(), true);
            assertThat(now).isAfterOrEqualTo(period.start()).isBefore(period.end());
            assertThat(within)
                    .as("%s in %s at %s", expression, zone, now)
                    .containsExactlyElementsOf(Stream.of(period.start(), period.end())
                            .filter(time -> time.isAfter(from) && time.isBefore(change.plus(Duration.ofDays(35))))
                            .toList());
        }
    }

    private record Field(String text, IntPredicate has) {}

    private static Field field(Random random, int index) {
        int least = BOUNDS[index][0];
        int most = BOUNDS[index][1];
        int low = least + random.nextInt(Math.min(most, index == 2 ? 28 : most) - least + 1);
        int high = low + random.nextInt(most - low + 1);
        int step = 2 + random.nextInt(5);
        return switch (random.nextInt(index < 2 ? 6 : 10)) {
            case 0 -> new Field("" + low, value -> value == low);
            case 1 -> new Field(high + "," + low, value -> value == low || value == high);
            case 2 -> new Field(low + "-" + high, value -> value >= low && value <= high);
            case 3 -> new Field("*/" + step, value -> (value - least) % step == 0);
            case 4 ->
                new Field(
                        low + "-" + high + "/" + step,
                        value -> value >= low && value <= high && (value - low) % step == 0);
            default -> new Field("*", value -> true);
        };
    }

    private static boolean matches(List<Field> fields, LocalDateTime time) {
        int weekday = time.getDayOfWeek().getValue();
        boolean ofMonth = fields.get(2).has().test(time.getDayOfMonth());
        boolean ofWeek =
                fields.get(4).has().test(weekday) || fields.get(4).has().test(weekday % 7);
        boolean either =
                !fields.get(2).text().equals("*") && !fields.get(4).text().equals("*");
        return fields.get(0).has().test(time.getMinute())
                && fields.get(1).has().test(time.getHour())
                && fields.get(3).has().test(time.getMonthValue())
                && (either ? ofMonth || ofWeek : ofMonth && ofWeek);
    }
}
