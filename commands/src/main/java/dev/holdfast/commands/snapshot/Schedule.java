package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.SnapshotName;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A snapshot in each period of {@code everySeconds}, counted from 1970 in UTC. The newest {@code keep} stay. */
public record Schedule(ScheduleName name, long everySeconds, int keep) {
    public static final int MAX_PER_VOLUME = 8;
    public static final Duration SHORTEST = Duration.ofSeconds(5);
    public static final Duration LONGEST = Duration.ofDays(366);

    /** Leaves room in a snapshot's name for the time. */
    private static final int MAX_NAME_LENGTH = 47;

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    public Schedule {
        if (name.value().length() > MAX_NAME_LENGTH) {
            throw RefusalCode.INVALID_NAME.exception(
                    "The schedule's name is too long.", "Use at most " + MAX_NAME_LENGTH + " characters.");
        } else if (everySeconds < SHORTEST.toSeconds() || everySeconds > LONGEST.toSeconds()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A schedule cannot repeat every " + everySeconds + " s.", "Choose from 5s to 366d.");
        } else if (keep < 1 || keep >= Layout.MAX_SNAPSHOTS) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A schedule cannot keep " + keep + " snapshots.", "Keep 1 to " + (Layout.MAX_SNAPSHOTS - 1) + ".");
        }
    }

    public Instant periodOf(Instant moment) {
        return Instant.ofEpochSecond(moment.getEpochSecond() - Math.floorMod(moment.getEpochSecond(), everySeconds));
    }

    /** The same throughout a period, so asking twice takes one snapshot. */
    public SnapshotName nameAt(Instant moment) {
        return new SnapshotName(name + "-" + STAMP.format(periodOf(moment)));
    }
}
