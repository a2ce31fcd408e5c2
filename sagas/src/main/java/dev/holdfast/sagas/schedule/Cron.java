package dev.holdfast.sagas.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A crontab's five fields, in a time zone. The library sees only readings of a wall clock, because it would pass over a time that
 * daylight saving skips. Here such a time comes at the moment of the change, and a time that is repeated comes only the first time.
 */
public final class Cron {
    private static final int LONGEST = 256;
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Pattern FIVE_FIELDS = Pattern.compile("[0-9a-z*,/-]+( [0-9a-z*,/-]+){4}");
    private static final Map<String, String> NICKNAMES = Map.of(
            "@hourly", "0 * * * *",
            "@daily", "0 0 * * *",
            "@midnight", "0 0 * * *",
            "@weekly", "0 0 * * 0",
            "@monthly", "0 0 1 * *",
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *");

    private final ExecutionTime readings;
    private final ZoneRules zone;

    Cron(String expression, ZoneId zone) {
        this.readings = parse(expression);
        this.zone = zone.getRules();
    }

    /** The expression as it is stored. */
    public static String check(String given) {
        String expression = given.strip().replaceAll("\\s+", " ").toLowerCase(Locale.ROOT);
        if (parse(expression)
                .nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC))
                .isEmpty()) {
            throw invalid(expression, "No year has such a day.");
        }
        return expression;
    }

    /** The zone's name as it is stored. */
    public static String checkZone(String given) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(given.strip()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> RefusalCode.INVALID_VALUE.exception(
                        Refusal.quote(given) + " is not a known time zone.",
                        "Give a name from the IANA database, such as UTC, Europe/Berlin or America/New_York."));
    }

    /** From its last time at or before the moment, to its next. */
    Period periodAt(Instant moment) {
        ZonedDateTime minute =
                highestReading(moment).truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC);
        return new Period(
                firstReached(readings.lastExecution(minute.plusMinutes(1)).orElseThrow()),
                firstReached(readings.nextExecution(minute).orElseThrow()));
    }

    private LocalDateTime highestReading(Instant moment) {
        LocalDateTime reading = LocalDateTime.ofInstant(moment, zone.getOffset(moment));
        ZoneOffsetTransition change = zone.getTransition(reading);
        return change == null || moment.isBefore(change.getInstant())
                ? reading
                : change.getDateTimeBefore().minusSeconds(1);
    }

    private Instant firstReached(ZonedDateTime time) {
        LocalDateTime reading = time.toLocalDateTime();
        ZoneOffsetTransition change = zone.getTransition(reading);
        return change != null && change.isGap() ? change.getInstant() : reading.toInstant(zone.getOffset(reading));
    }

    private static ExecutionTime parse(String expression) {
        String fields = NICKNAMES.getOrDefault(expression, expression);
        if (fields.length() > LONGEST || !FIVE_FIELDS.matcher(fields).matches()) {
            throw invalid(
                    expression,
                    "It needs five fields of numbers, names and '*,-/', in at most " + LONGEST + " characters.");
        }
        try {
            // The library takes "sun" for 7, with which no range can begin.
            return ExecutionTime.forCron(PARSER.parse(fields.replaceAll("sun-(?!sun)", "0-")));
        } catch (RuntimeException e) {
            String complaint =
                    e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : "A field is malformed";
            throw invalid(
                    expression,
                    complaint.replace("Failed to parse cron expression. ", "").strip() + ".");
        }
    }

    private static RefusedException invalid(String expression, String why) {
        return RefusalCode.INVALID_VALUE.exception(
                Refusal.quote(expression) + " is not a usable cron expression. " + why,
                "Write minute, hour, day of month, month and day of week, as in '30 2 * * mon-fri', or @hourly, @daily, @weekly, @monthly or @yearly.");
    }
}
