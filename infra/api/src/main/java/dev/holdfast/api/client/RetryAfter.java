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

        try {
            Duration asked = header.strip().matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(header.strip()))
                    : Duration.between(
                            Instant.now(),
                            ZonedDateTime.parse(header.strip(), DateTimeFormatter.RFC_1123_DATE_TIME)
                                    .toInstant());
            return asked.isNegative() ? Duration.ZERO : asked.compareTo(LONGEST) > 0 ? LONGEST : asked;
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}
