package dev.holdfast.server.runtime.tls;

import java.time.Instant;
import java.util.Collection;
import java.util.function.Supplier;

/** The certificate that a server issues to itself, and again when half its life is over. Its key is never stored. */
final class IssuedCertificate implements Supplier<KeyAndChain> {
    private final Authority authority;
    private final Collection<String> names;
    private final Supplier<Instant> clock;
    private KeyAndChain current;

    IssuedCertificate(Authority authority, Collection<String> names, Supplier<Instant> clock) {
        this.authority = authority;
        this.names = names;
        this.clock = clock;
        this.current = authority.issue(names, clock.get());
    }

    @Override
    public synchronized KeyAndChain get() {
        Instant now = clock.get();
        if (now.plus(Authority.SERVER_LIFE.dividedBy(2))
                .isAfter(current.certificate().getNotAfter().toInstant())) {
            current = authority.issue(names, now);
        }
        return current;
    }
}
