package dev.holdfast.cli.local;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Restarts at once, unless a program keeps dying young. */
final class RestartPolicy {
    static final int FREE_RESTARTS = 3;

    private static final Duration GROWN_UP = Duration.ofSeconds(10);
    private static final Duration FIRST_DELAY = Duration.ofMillis(500);
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(8);

    private int earlyDeaths;
    private Duration nextDelay = FIRST_DELAY;

    Duration delayAfter(Duration lifetime) {
        if (lifetime.compareTo(GROWN_UP) >= 0) {
            earlyDeaths = 0;
            nextDelay = FIRST_DELAY;
            return Duration.ZERO;
        } else if (++earlyDeaths <= FREE_RESTARTS) {
            return Duration.ZERO;
        }
        Duration delay = nextDelay;
        nextDelay = Collections.min(List.of(delay.multipliedBy(2), LONGEST_DELAY));
        return delay;
    }
}
