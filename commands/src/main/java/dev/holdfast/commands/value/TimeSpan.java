package dev.holdfast.commands.value;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** What a spelled time stands for, with both ends included: a month, a day, or one instant. */
public record TimeSpan(Instant first, Instant last) {
    private static final DateTimeFormatter SHOWN = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /** For people, in a form that {@link Times} reads. */
    public static String show(Instant time) {
        return SHOWN.format(time);
    }
}
