package dev.holdfast.cli.text;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people type and read them: {@code 500ms}, {@code 90s}, {@code 1h30m}. */
public final class Durations {
    private static final Duration LONGEST = Duration.ofDays(365);
    private static final Pattern PART = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,9})?)(ms|s|m|h|d)");
    private static final Map<String, Long> UNIT_MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Durations() {}

    /** A bare number is seconds. */
    public static Duration parse(String text) {
        String spelled = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^[\\d.]+$", "$0s");
        Matcher part = PART.matcher(spelled);
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        while (part.region(end, spelled.length()).lookingAt()) {
            long unit = requireNonNull(UNIT_MILLIS.get(part.group(2)));
            millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
            end = part.end();
        }
        if (end == 0 || end < spelled.length() || millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(text) + " is not a length of time up to a year.", "Write it like 30s, 5m or 1h30m.");
        }
        return Duration.ofMillis(millis.longValue());
    }

    /** The two largest units, rounded down. */
    public static String format(Duration time) {
        if (time.toSeconds() < 1) {
            return time.toMillis() < 1 ? "0s" : time.toMillis() + "ms";
        } else if (time.toMinutes() < 1) {
            return time.toSeconds() + "s";
        } else if (time.toHours() < 1) {
            return time.toMinutes() + "m" + unlessZero(time.toSecondsPart(), "s");
        } else if (time.toDays() < 1) {
            return time.toHours() + "h" + unlessZero(time.toMinutesPart(), "m");
        }
        return time.toDays() + "d" + unlessZero(time.toHoursPart(), "h");
    }

    public static String since(Instant then) {
        return format(Duration.between(then, Instant.now()).truncatedTo(ChronoUnit.SECONDS));
    }

    private static String unlessZero(int count, String unit) {
        return count == 0 ? "" : count + unit;
    }
}
