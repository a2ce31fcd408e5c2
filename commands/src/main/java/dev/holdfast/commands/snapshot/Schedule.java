package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.TargetName;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When snapshots or backups are taken, and which of them stay.
 *
 * @param everySeconds the length of its periods, which count from 1970 in UTC. It is 0 if there is a {@code cron}.
 * @param keep how many of the newest stay. It is 0 if only the other rules keep any.
 * @param timeZone of {@code cron}, and of the hours, days, weeks and months that are kept. Absent means UTC.
 * @param target where its backups go. Without one, it takes snapshots.
 * @param selector only a schedule of the cluster has one
 */
public record Schedule(
        ScheduleName name,
        long everySeconds,
        int keep,
        @Nullable String cron,
        @Nullable String timeZone,
        @Nullable Integer keepHourly,
        @Nullable Integer keepDaily,
        @Nullable Integer keepWeekly,
        @Nullable Integer keepMonthly,
        @Nullable TargetName target,
        @Nullable Selector selector) {
    public static final int MAX_PER_VOLUME = 8;
    public static final int MAX_OF_CLUSTER = 32;
    public static final int MAX_BACKUPS = 1000;
    public static final Duration SHORTEST = Duration.ofSeconds(5);
    public static final Duration LONGEST = Duration.ofDays(366);

    /** Leaves room in a snapshot's name for the time. */
    private static final int MAX_NAME_LENGTH = 47;

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    public Schedule {
        int[] counts = counts(keep, keepHourly, keepDaily, keepWeekly, keepMonthly);
        int limit = target == null ? Layout.MAX_SNAPSHOTS - 1 : MAX_BACKUPS;
        String things = target == null ? " snapshots" : " backups";
        if (name.value().length() > MAX_NAME_LENGTH) {
            throw RefusalCode.INVALID_NAME.exception(
                    "The schedule's name is too long.", "Use at most " + MAX_NAME_LENGTH + " characters.");
        } else if (cron != null && everySeconds != 0) {
            throw invalid("A schedule cannot have both a period and a cron expression.", "Give one of them.");
        } else if (cron == null && (everySeconds < SHORTEST.toSeconds() || everySeconds > LONGEST.toSeconds())) {
            throw invalid("A schedule cannot repeat every " + everySeconds + " s.", "Choose from 5s to 366d.");
        } else if (IntStream.of(counts).anyMatch(count -> count < 0)) {
            throw invalid("A schedule cannot keep a negative number of" + things + ".", "Keep 1 to " + limit + ".");
        } else if (mostKept(counts) < 1 || mostKept(counts) > limit) {
            throw invalid(
                    "A schedule cannot keep " + mostKept(counts) + things + ".",
                    "Keep 1 to " + limit + " in all: the newest, or hourly, daily, weekly or monthly ones.");
        }
    }

    public Schedule(ScheduleName name, long everySeconds, int keep) {
        this(name, everySeconds, keep, null, null, null, null, null, null, null, null);
    }

    public boolean ofCluster() {
        return selector != null;
    }

    public ZoneId zone() {
        return timeZone == null ? ZoneOffset.UTC : ZoneId.of(timeZone);
    }

    /** It takes the next snapshot before it deletes one. A backup needs its own temporary snapshot, and that of the last. */
    public int snapshotsNeeded() {
        return target == null ? (int) mostKept(counts(keep, keepHourly, keepDaily, keepWeekly, keepMonthly)) + 1 : 2;
    }

    /** Whether the two differ in no more than what they keep and select. */
    public boolean runsLike(Schedule other) {
        return name.equals(other.name)
                && everySeconds == other.everySeconds
                && Objects.equals(cron, other.cron)
                && Objects.equals(timeZone, other.timeZone)
                && Objects.equals(target, other.target);
    }

    /** The same throughout a period, so asking twice takes one snapshot or backup. */
    public String nameFor(Instant periodStart) {
        return name + "-" + STAMP.format(periodStart);
    }

    /** Such as {@code 3 + 7 daily + 4 weekly}. */
    public String describeKept() {
        List<String> units = List.of("", " hourly", " daily", " weekly", " monthly");
        int[] counts = counts(keep, keepHourly, keepDaily, keepWeekly, keepMonthly);
        return IntStream.range(0, counts.length)
                .filter(rule -> counts[rule] > 0)
                .mapToObj(rule -> counts[rule] + units.get(rule))
                .collect(Collectors.joining(" + "));
    }

    /** {@code period} spells {@code everySeconds}. */
    public String describeTimes(String period) {
        return (cron == null ? "every " + period : "cron " + cron) + (timeZone == null ? "" : " in " + timeZone);
    }

    private static int[] counts(@Nullable Integer... given) {
        return Stream.of(given).mapToInt(count -> count == null ? 0 : count).toArray();
    }

    /** Every rule keeps the newest, so that one counts once. */
    private static long mostKept(int[] counts) {
        return IntStream.of(counts)
                .filter(count -> count > 0)
                .asLongStream()
                .reduce((sum, count) -> sum + count - 1)
                .orElse(0);
    }

    private static RefusedException invalid(String detail, String hint) {
        return RefusalCode.INVALID_VALUE.exception(detail, hint);
    }
}
