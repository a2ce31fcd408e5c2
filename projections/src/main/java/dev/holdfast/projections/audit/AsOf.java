package dev.holdfast.projections.audit;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** A point in the history: a position, a time, or with neither, the end of the log. */
public record AsOf(@Nullable Long position, @Nullable Instant time) {
    public static final AsOf NOW = new AsOf(null, null);

    /** Two machines' clocks may differ by this much before a time counts as the future. */
    private static final Duration SKEW = Duration.ofMinutes(1);

    /** A whole number is a position. A day or a month means its end. */
    public static AsOf parse(@Nullable String text, Instant now, ZoneId zone) {
        if (text == null) {
            return NOW;
        } else if (text.strip().matches("\\d{1,18}")) {
            return new AsOf(Long.valueOf(text.strip()), null);
        }
        TimeSpan span = Times.parse(text, now, zone);
        if (span.first().isAfter(now.plus(SKEW))) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(text) + " is in the future: it is " + TimeSpan.show(now) + ".",
                    "Give a time that has passed, and check its zone.");
        }
        return span.last().isBefore(now.truncatedTo(ChronoUnit.MILLIS)) ? new AsOf(null, span.last()) : NOW;
    }

    /** As {@link #parse} reads it. */
    public @Nullable String spelled() {
        return position != null ? position.toString() : time != null ? time.toString() : null;
    }

    Trail.Mark in(Trail trail) {
        Instant wanted = time;
        if (wanted != null) {
            return trail.lastBy(wanted)
                    .orElseThrow(() -> RefusalCode.INVALID_VALUE.exception(
                            "The history begins at " + TimeSpan.show(trail.at(1).time()) + ", after " + wanted + ".",
                            "Give a later time."));
        }
        Trail.Mark last = trail.last();
        if (position != null && (position < 1 || position > last.position())) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "There is no position " + position + ": the history has 1 to " + last.position() + ".",
                    "Give one of those, or a time such as 2026-03-04.");
        }
        return position == null ? last : trail.at(position);
    }
}
