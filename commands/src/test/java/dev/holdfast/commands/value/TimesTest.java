package dev.holdfast.commands.value;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TimesTest {
    private static final Instant NOW = Instant.parse("2026-06-15T12:00:00Z");
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-03-04T10:15:00Z             | 2026-03-04T10:15:00Z
            2026-03-04t10:15:00.123456z      | 2026-03-04T10:15:00.123Z
            2026-03-04 10:15                 | 2026-03-04T09:15:00Z
            2026-03-04 10:15:02 UTC          | 2026-03-04T10:15:02Z
            2026-03-04 10:15 +01:00          | 2026-03-04T09:15:00Z
            2026-03-04T10:15:00 02:00        | 2026-03-04T08:15:00Z
            2026-03-04T10:15-0500            | 2026-03-04T15:15:00Z
            4 March 2026 10:15 Europe/Berlin | 2026-03-04T09:15:00Z
            March 4th, 2026 at 12:05 am      | 2026-03-03T23:05:00Z
            Wed, 04 Mar 2026 10:15:00 GMT    | 2026-03-04T10:15:00Z
            yesterday 9:30pm                 | 2026-06-14T19:30:00Z
            10:15                            | 2026-06-15T08:15:00Z
            @1772619300                      | 2026-03-04T10:15:00Z
            NOW                              | 2026-06-15T12:00:00Z
            2h ago                           | 2026-06-15T10:00:00Z
            1h30m                            | 2026-06-15T10:30:00Z
            1.5 Hours Ago                    | 2026-06-15T10:30:00Z
            a day and 2 hours ago            | 2026-06-14T10:00:00Z
            now-15m                          | 2026-06-15T11:45:00Z
            """)
    void anInstantIsReadHoweverItIsSpelled(String text, Instant expected) {
        assertThat(parse(text)).isEqualTo(new TimeSpan(expected, expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-03-04       | 2026-03-03T23:00:00Z | 2026-03-04T23:00:00Z
            2026/3/4         | 2026-03-03T23:00:00Z | 2026-03-04T23:00:00Z
            2026-03-04Z      | 2026-03-04T00:00:00Z | 2026-03-05T00:00:00Z
            2026-03-04+05:00 | 2026-03-03T19:00:00Z | 2026-03-04T19:00:00Z
            2026-03 UTC      | 2026-03-01T00:00:00Z | 2026-04-01T00:00:00Z
            March            | 2026-02-28T23:00:00Z | 2026-03-31T22:00:00Z
            sept             | 2025-08-31T22:00:00Z | 2025-09-30T22:00:00Z
            Mar 2024         | 2024-02-29T23:00:00Z | 2024-03-31T22:00:00Z
            16 June          | 2025-06-15T22:00:00Z | 2025-06-16T22:00:00Z
            today            | 2026-06-14T22:00:00Z | 2026-06-15T22:00:00Z
            """)
    void aDayOrAMonthIsAllOfIt(String text, Instant first, Instant next) {
        assertThat(parse(text)).isEqualTo(new TimeSpan(first, next.minusMillis(1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-02-30           | impossible
            2026-13              | impossible
            2026-03-04 24:30     | impossible
            2026-03-29 02:30     | skipped it
            2025-10-26 02:30     | showed it twice
            03/04/2026           | ambiguous
            2026-03-04 10:15 CST | unknown or ambiguous
            2026-03-04 13:00 pm  | not a time
            March 10:15          | not a time
            2 fortnights ago     | not a time
            99999 years ago      | out of range
            ''                   | not a time
            """)
    void whatCannotExistOrCouldMeanTwoThingsIsRefusedByItsValue(String text, String cause) {
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> parse(text))).contains("'" + text + "'", cause);
    }

    @Test
    void whatCopyingAddsChangesNothing() {
        assertThat(parse(Character.toString(0xfeff) + " 2026-03-04" + Character.toString(0xa0) + "10:15\r\n"))
                .isEqualTo(parse("2026-03-04 10:15"));
    }

    @Property(seed = "1", tries = 300)
    void whatTheStandardFormatsAndHoldfastPrintReadsBack(
            @ForAll @LongRange(max = 4_000_000_000L) long seconds,
            @ForAll @IntRange(min = -48, max = 56) int quarters) {
        OffsetDateTime time = Instant.ofEpochSecond(seconds).atOffset(ZoneOffset.ofTotalSeconds(quarters * 900));
        assertThat(List.of(
                        time.toString(),
                        DateTimeFormatter.RFC_1123_DATE_TIME.format(time),
                        DateTimeFormatter.ofPattern("MMMM d, uuuu h:mm:ss a xxx", Locale.US)
                                .format(time),
                        TimeSpan.show(time.toInstant())))
                .allSatisfy(text -> assertThat(parse(text).first()).as(text).isEqualTo(time.toInstant()));
    }

    @Property(seed = "1", tries = 2000)
    void anyJumbleIsReadOrRefusedAndNeverACrash(@ForAll Random random) {
        List<String> parts = List.of(
                "2026",
                "03",
                "0",
                "31",
                "999999999",
                "-",
                "/",
                ":",
                ".",
                " ",
                "T",
                "Z",
                "+",
                "March",
                "ago",
                "h",
                "y",
                "pm",
                "@",
                ",",
                "Europe/Berlin",
                "10:15",
                "2026-03-04");
        String text = String.join(
                "",
                random.ints(1 + random.nextInt(6), 0, parts.size())
                        .mapToObj(parts::get)
                        .toList());
        try {
            TimeSpan span = parse(text);
            assertThat(span.first()).isBeforeOrEqualTo(span.last());
        } catch (RefusedException e) {
            assertThat(e.refusal().code()).isEqualTo(RefusalCode.INVALID_VALUE);
        }
    }

    private static TimeSpan parse(String text) {
        return Times.parse(text, NOW, BERLIN);
    }
}
