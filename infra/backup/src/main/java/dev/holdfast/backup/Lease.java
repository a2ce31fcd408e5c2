package dev.holdfast.backup;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** A claim or a pin. Its holder renews it between pieces of work, so one that hangs lets it expire. */
final class Lease {
    /** By the target's clock. */
    static final Duration EXPIRY = Duration.ofHours(2);

    private static final Duration RENEWAL = Duration.ofMinutes(1);
    private static final Duration TRUSTED = Duration.ofHours(1);

    private final Session session;
    private final String name;
    private Instant renewed = Instant.MIN;

    Lease(Session session, String name) {
        this.session = session;
        this.name = name;
    }

    void renew() throws IOException {
        Instant now = session.clock().instant();
        session.store().touch(name);
        renewed = now;
    }

    boolean isDue() {
        return age().compareTo(RENEWAL) > 0;
    }

    boolean mayHaveExpired() {
        return age().compareTo(TRUSTED) > 0;
    }

    /** A clock that was set back must not put off the renewal. */
    private Duration age() {
        return Duration.between(renewed, session.clock().instant()).abs();
    }
}
