package dev.holdfast.api.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** What a client knows of one server: when it last answered, and how long it has asked to be left alone. */
final class ServerState {
    private final String base;
    private volatile long heardAtNanos = System.nanoTime();
    private volatile long restsUntilNanos = System.nanoTime();

    ServerState(String base) {
        this.base = base;
    }

    String base() {
        return base;
    }

    void heard() {
        heardAtNanos = System.nanoTime();
    }

    boolean silentFor(Duration time) {
        return System.nanoTime() - heardAtNanos >= time.toNanos();
    }

    void rest(Duration time) {
        restsUntilNanos = System.nanoTime() + time.toNanos();
    }

    /** A little longer than was asked, and by chance, so that those who were refused together do not return together. */
    void awaitRest() throws InterruptedException {
        long left = restsUntilNanos - System.nanoTime();
        if (left > 0) {
            TimeUnit.NANOSECONDS.sleep(left + ThreadLocalRandom.current().nextLong(left / 4 + 1));
        }
    }
}
