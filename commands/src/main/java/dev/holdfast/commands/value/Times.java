package dev.holdfast.commands.value;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import java.math.BigDecimal;
import java.time.*;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads times as people type them. What could mean two things, or cannot exist, is refused by its value. */
public final class Times {
    private static final int MAX_LENGTH = 80;
    private static final String HINT =
            "Write it like 2026-03-04, '2026-03-04 10:15', 2026-03-04T10:15:00Z, March or '2h ago'.";
    private static final Pattern AMOUNT =
            Pattern.compile("(?:(\\d{1,9}(?:\\.\\d{1,3})?) ?|an? )([a-z]+)(?:,? and |,? ?)");
    private static final Pattern CLOCK = Pattern.compile(
            "(?:(.*?)(?:t|,? |,? at ))??(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?: ?([ap])m\\b)?( ?\\S+)?");
    private static final Pattern ZONED_DAY =
            Pattern.compile("(.*\\d)(?: ?(z|utc|gmt|[+-]\\d\\d:\\d\\d)| ([a-z_]+/[a-z_/-]+))");
    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})[-/.](\\d{1,2})(?:[-/.](\\d{1,2}))?");
    private static final Pattern YEAR_LAST = Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}");
    private static final Pattern NAMED_MONTH = Pattern.compile(
            "(?:[a-z]{3,9}, )?(?:(\\d{1,2})(?:st|nd|rd|th)? )?([a-z]{3,9})\\.?(?: (\\d{1,2})(?:st|nd|rd|th)?)?(?:,? (\\d{4}))?");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s|secs?|seconds?", ChronoUnit.SECONDS,
            "m|mins?|minutes?", ChronoUnit.MINUTES,
            "h|hrs?|hours?", ChronoUnit.HOURS,
            "d|days?", ChronoUnit.DAYS,
            "w|weeks?", ChronoUnit.WEEKS,
            "mo|months?", ChronoUnit.MONTHS,
            "y|years?", ChronoUnit.YEARS);

    private final String given;
    private final Instant now;

    private Times(String given, Instant now) {
        this.given = given;
        this.now = now;
    }

    /** {@code zone} applies where the text names none. A day or a month without a year is the latest that has begun. */
    public static TimeSpan parse(String text, Instant now, ZoneId zone) {
        Times times = new Times(text, now);
        if (text.length() > MAX_LENGTH) {
            throw times.invalid("is not a time.", HINT);
        }
        try {
            TimeSpan span =
                    times.read(text.replaceAll("[\\h\\v\\p{Cf}]+", " ").strip().toLowerCase(Locale.ROOT), zone);
            int year = span.first().atOffset(ZoneOffset.UTC).getYear();
            if (year < 1 || year > 9999) {
                throw times.invalid("is out of range.", HINT);
            }
            return span;
        } catch (DateTimeException | ArithmeticException e) {
            throw times.invalid("is an impossible time.", "Check its month, day, hour and zone.");
        }
    }

    private TimeSpan read(String text, ZoneId zone) {
        if (text.equals("now")) {
            return instant(now);
        } else if (text.matches("@\\d{1,11}")) {
            return instant(Instant.ofEpochSecond(Long.parseLong(text.substring(1))));
        }
        Matcher clock = CLOCK.matcher(text);
        Matcher zoned = ZONED_DAY.matcher(text);
        if (zoned.matches() && YEAR_FIRST.matcher(zoned.group(1)).matches()) {
            return days(zoned.group(1), zoneOf(requireNonNullElse(zoned.group(2), zoned.group(3) + "")));
        } else if (clock.matches()) {
            return instant(timeOfDay(clock, clock.group(7) == null ? zone : zoneOf(clock.group(7))));
        }
        return ago(text.replaceFirst("^(now ?)?- ?| ?ago$", ""), zone)
                .map(Times::instant)
                .orElseGet(() -> days(text, zone));
    }

    private Optional<Instant> ago(String text, ZoneId zone) {
        ZonedDateTime time = now.atZone(zone);
        Matcher amount = AMOUNT.matcher(text);
        int end = 0;
        for (; amount.region(end, text.length()).lookingAt(); end = amount.end()) {
            Optional<ChronoUnit> unit = UNITS.entrySet().stream()
                    .filter(each -> amount.group(2).matches(each.getKey()))
                    .map(Map.Entry::getValue)
                    .findAny();
            if (unit.isEmpty()) {
                return Optional.empty();
            }
            BigDecimal count = new BigDecimal(requireNonNullElse(amount.group(1), "1"));
            time = count.scale() == 0
                    ? time.minus(count.longValueExact(), unit.get())
                    : time.minus(unit.get()
                            .getDuration()
                            .multipliedBy(count.movePointRight(3).longValueExact())
                            .dividedBy(1000));
        }
        return end > 0 && end == text.length() ? Optional.of(time.toInstant()) : Optional.empty();
    }

    private Instant timeOfDay(Matcher clock, ZoneId zone) {
        TimeSpan day = days(requireNonNullElse(clock.group(1), "today"), zone);
        LocalDate date = LocalDate.ofInstant(day.first(), zone);
        int hour = Integer.parseInt(clock.group(2));
        if (!date.equals(LocalDate.ofInstant(day.last(), zone))
                || (clock.group(6) != null && (hour < 1 || hour > 12))) {
            throw invalid("is not a time.", HINT);
        }
        LocalDateTime local = date.atTime(
                clock.group(6) == null ? hour : hour % 12 + (clock.group(6).equals("p") ? 12 : 0),
                Integer.parseInt(clock.group(3)),
                Integer.parseInt(requireNonNullElse(clock.group(4), "0")),
                Integer.parseInt((requireNonNullElse(clock.group(5), "") + "000000000").substring(0, 9)));
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw invalid(
                    "is an impossible time: the clocks of " + zone + " skipped it.",
                    "Add an offset, such as Z or +01:00.");
        } else if (offsets.size() > 1) {
            throw invalid(
                    "is ambiguous: the clocks of " + zone + " showed it twice.",
                    "Add " + offsets.get(0) + " or " + offsets.get(1) + ".");
        }
        return local.toInstant(offsets.get(0));
    }

    private TimeSpan days(String text, ZoneId zone) {
        LocalDate today = LocalDate.ofInstant(now, zone);
        Matcher numbers = YEAR_FIRST.matcher(text);
        Matcher named = NAMED_MONTH.matcher(text);
        if (text.equals("today") || text.equals("yesterday")) {
            LocalDate day = text.equals("today") ? today : today.minusDays(1);
            return between(day, day.plusDays(1), zone);
        } else if (numbers.matches()) {
            return within(
                    YearMonth.of(Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2))),
                    numbers.group(3),
                    zone);
        } else if (YEAR_LAST.matcher(text).matches()) {
            throw invalid("is ambiguous: either number could be the month.", "Write the year first, like 2026-03-04.");
        } else if (!named.matches() || (named.group(1) != null && named.group(3) != null)) {
            throw invalid("is not a time.", HINT);
        }
        Month month = Stream.of(Month.values())
                .filter(each -> each.name().startsWith(named.group(2).toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> invalid("is not a time.", HINT));
        String day = named.group(1) == null ? named.group(3) : named.group(1);
        boolean ahead =
                MonthDay.of(month, day == null ? 1 : Integer.parseInt(day)).isAfter(MonthDay.from(today));
        int year = named.group(4) == null ? today.getYear() - (ahead ? 1 : 0) : Integer.parseInt(named.group(4));
        return within(YearMonth.of(year, month), day, zone);
    }

    /** A '+' that was not escaped in a URL arrives as a space. */
    private ZoneId zoneOf(String text) {
        String name = text.replaceFirst("^ (?=\\d\\d:\\d\\d$)", "+").strip();
        if (name.matches("z|utc|gmt")) {
            return ZoneOffset.UTC;
        } else if (name.matches("[+-][\\d:]+")) {
            return ZoneOffset.of(name);
        }
        return ZoneId.getAvailableZoneIds().stream()
                .filter(id -> id.contains("/") && id.equalsIgnoreCase(name))
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(() ->
                        invalid("has a zone that is unknown or ambiguous.", "Give it as Z, +01:00 or Europe/Berlin."));
    }

    private static TimeSpan within(YearMonth month, @Nullable String day, ZoneId zone) {
        LocalDate first = month.atDay(day == null ? 1 : Integer.parseInt(day));
        return between(first, day == null ? first.plusMonths(1) : first.plusDays(1), zone);
    }

    private static TimeSpan between(LocalDate first, LocalDate next, ZoneId zone) {
        return new TimeSpan(
                first.atStartOfDay(zone).toInstant(),
                next.atStartOfDay(zone).toInstant().minusMillis(1));
    }

    /** The log counts milliseconds. */
    private static TimeSpan instant(Instant time) {
        Instant whole = time.truncatedTo(ChronoUnit.MILLIS);
        return new TimeSpan(whole, whole);
    }

    private RefusedException invalid(String what, String hint) {
        return RefusalCode.INVALID_VALUE.exception(Refusal.quote(given) + " " + what, hint);
    }
}
