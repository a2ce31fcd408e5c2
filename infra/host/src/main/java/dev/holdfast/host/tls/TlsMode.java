package dev.holdfast.host.tls;

import java.util.Optional;
import java.util.stream.Stream;

/** The value of {@code --tls} and {@code --nbd-tls}. */
public enum TlsMode {
    /** On, unless the address is on loopback. */
    AUTO,
    ON,
    OFF;

    public static Optional<TlsMode> parse(String text) {
        return Stream.of(values())
                .filter(mode -> mode.name().equalsIgnoreCase(text.strip()))
                .findFirst();
    }
}
