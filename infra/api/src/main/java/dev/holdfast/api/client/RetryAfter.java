package dev.holdfast.api.client;

import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;

/** Reads {@code Retry-After}, which a proxy may give as a date. */
final class RetryAfter {
    /** A node that kept quiet for much longer would count as unreachable. */
    static final Duration LONGEST = Duration.ofSeconds(5);

    private RetryAfter() {}

    /** Zero if it cannot be read. */
    static Duration parse(String header) {

        String text = header.strip();
        try {
            Duration asked = text.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(text))
                    : Duration.between(Instant.now(), ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME));
            return asked.isNegative() ? Duration.ZERO : asked.compareTo(LONGEST) > 0 ? LONGEST : asked;
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}
