package dev.holdfast.server.peers;

import java.time.Duration;
import java.util.List;

/** The servers at one reading of their table, the longest-serving first. Silence is by the database's clock alone. */
record ServerList(List<Entry> entries) {
    static final Duration LATE = Duration.ofMillis(2500);
    static final Duration ABSENT = Duration.ofSeconds(5);

    /** {@code connected} says whether the database has any connection of it. */
    record Entry(
            String instance, String name, Duration silence, boolean connected, boolean evicted, long statePosition) {
        boolean isLate() {
            return silence.compareTo(LATE) > 0;
        }
    }

    List<Entry> present() {
        return entries.stream().filter(entry -> !entry.evicted()).toList();
    }

    /**
     * Those that are to lose their connections and claims. One without connections has died. One that has some and is
     * silent is frozen or cut off, but only if the caller itself got through for that long: else it was the database.
     */
    List<Entry> toEvict(Duration ownPresence) {
        return entries.stream()
                .filter(entry -> entry.connected()
                        ? entry.silence().compareTo(ABSENT) > 0 && ownPresence.compareTo(ABSENT) > 0
                        : entry.isLate() && !entry.evicted())
                .toList();
    }
}
