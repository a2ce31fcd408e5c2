package dev.holdfast.server.peers;

import dev.holdfast.server.settings.LaunchSettings;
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
 * Wakes the other servers, by PostgreSQL's {@code NOTIFY}. One that is lost costs only time, as whoever waits also
 * looks by the clock. Notifications are gathered and sent after the commit, since one inside a transaction holds up all others.
 */
@Singleton
public final class Notifier {
    static final String CHANNEL = "holdfast";
    /** A payload holds 8,000 bytes, and a notification is a word and an ID. */
    private static final int PER_MESSAGE = 100;

    private static final int MOST_PENDING = 10_000;

    private final Sql sql;
    private final Peers peers;
    private final String self;
    private final Map<String, Consumer<String>> listeners = new ConcurrentHashMap<>();
    private final Set<String> pending = new LinkedHashSet<>();
    private final Ticker sender = new Ticker(Duration.ofHours(1), "notifier", this::send);

    Notifier(Sql sql, Peers peers, LaunchSettings launch) {
        this.sql = sql;
        this.peers = peers;
        this.self = launch.instance().id();
    }

    /** Returns what notifies the other servers. The listener must be quick, and details must hold no space. */
    public Consumer<String> on(String topic, Consumer<String> listener) {
        listeners.put(topic, listener);
        return detail -> queue(topic + "=" + detail);
    }

    Ticker start() {
        return sender.start();
    }

    void heard(String message) {
        List<String> words = List.of(message.split(" ", -1));
        if (!words.get(0).equals(self)) {
            for (String notification : words.subList(1, words.size())) {
                String[] parts = notification.split("=", 2);
                listeners.getOrDefault(parts[0], unused -> {}).accept(parts[parts.length - 1]);
            }
        }
    }

    private void queue(String notification) {
        if (!peers.isAlone()) {
            synchronized (pending) {
                if (pending.size() < MOST_PENDING) {
                    pending.add(notification);
                }
            }
            sender.wake();
        }
    }

    private void send() {
        List<String> notifications;
        synchronized (pending) {
            notifications = List.copyOf(pending);
            pending.clear();
        }
        for (int from = 0; from < notifications.size(); from += PER_MESSAGE) {
            String message = self + " "
                    + String.join(" ", notifications.subList(from, Math.min(notifications.size(), from + PER_MESSAGE)));
            sql.query("select pg_notify(?, ?)", row -> true, CHANNEL, message);
        }
    }
}
