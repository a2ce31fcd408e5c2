package dev.holdfast.server.log.request;

import dev.holdfast.commands.value.Actor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/**
 * Keeps refusals from flooding the log. A repeat is recorded once a minute, and each caller has a budget of its own, so that requests
 * without a token cannot crowd out an administrator's.
 */
final class RefusalBudget {
    static final int BURST = 60;
    static final Duration REFILL = Duration.ofMinutes(1);
    static final Duration REPEAT = Duration.ofMinutes(1);

    private static final class Account {
        final Map<Object, Long> recordedAtNanos = new HashMap<>();
        /** When the whole burst is there again. */
        long fullAtNanos;

        long unrecorded;
    }

    private final LongSupplier nanoTime;
    private final Map<Actor, Account> accounts = new HashMap<>();

    RefusalBudget(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** Empty if the refusal is to be left out. Otherwise, how many of the caller's were left out before it. */
    synchronized OptionalLong admit(Actor caller, Object request) {
        long now = nanoTime.getAsLong();
        Account account = accounts.computeIfAbsent(caller, unused -> {
            Account opened = new Account();
            opened.fullAtNanos = now;
            return opened;
        });
        account.recordedAtNanos.values().removeIf(at -> now - at >= REPEAT.toNanos());
        long owed = Math.max(0, account.fullAtNanos - now) + REFILL.toNanos();
        if (owed > BURST * REFILL.toNanos() || account.recordedAtNanos.putIfAbsent(request, now) != null) {
            account.unrecorded++;
            return OptionalLong.empty();
        }
        long unrecorded = account.unrecorded;
        account.unrecorded = 0;
        account.fullAtNanos = now + owed;
        return OptionalLong.of(unrecorded);
    }
}
