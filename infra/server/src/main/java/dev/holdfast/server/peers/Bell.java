package dev.holdfast.server.peers;

import dev.holdfast.server.settings.Launch;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Wakes the other servers, by PostgreSQL's {@code NOTIFY}. A ring that is lost costs only time, as whoever waits also
 * looks by the clock. Rings are gathered and sent after the commit, since one inside a transaction holds up all others.
 */
@Singleton
public final class Bell {
    static final String CHANNEL = "holdfast";
    /** A payload holds 8,000 bytes, and a ring is a word and an ID. */
    private static final int RINGS_PER_MESSAGE = 100;

    private static final int MOST_PENDING = 10_000;

    private final Sql sql;
    private final Peers peers;
    private final String self;
    private final Map<String, Consumer<String>> listeners = new ConcurrentHashMap<>();
    private final Set<String> pending = new LinkedHashSet<>();
    private final Ticker ringer = new Ticker(Duration.ofHours(1), "bell", this::send);

    Bell(Sql sql, Peers peers, Launch launch) {
        this.sql = sql;
        this.peers = peers;
        this.self = launch.run().id();
    }

    /** Returns what rings on the other servers. The listener must be quick, and details must hold no space. */
    public Consumer<String> on(String topic, Consumer<String> listener) {
        listeners.put(topic, listener);
        return detail -> ring(topic + "=" + detail);
    }

    Ticker start() {
        return ringer.start();
    }

    void heard(String message) {
        List<String> words = List.of(message.split(" ", -1));
        if (!words.get(0).equals(self)) {
            for (String ring : words.subList(1, words.size())) {
                String[] parts = ring.split("=", 2);
                listeners.getOrDefault(parts[0], unused -> {}).accept(parts[parts.length - 1]);
            }
        }
    }

    private void ring(String ring) {
        if (!peers.isAlone()) {
            synchronized (pending) {
                if (pending.size() < MOST_PENDING) {
                    pending.add(ring);
                }
            }
            ringer.wake();
        }
    }

    private void send() {
        List<String> rings;
        synchronized (pending) {
            rings = List.copyOf(pending);
            pending.clear();
        }
        for (int from = 0; from < rings.size(); from += RINGS_PER_MESSAGE) {
            String message = self + " "
                    + String.join(" ", rings.subList(from, Math.min(rings.size(), from + RINGS_PER_MESSAGE)));
            sql.query("select pg_notify(?, ?)", row -> true, CHANNEL, message);
        }
    }
}
