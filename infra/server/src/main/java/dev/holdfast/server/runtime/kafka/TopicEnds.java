package dev.holdfast.server.runtime.kafka;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.common.Uuid;

/** How far each partition of a topic is known to reach. Offsets only rise, unless the broker has lost records. */
final class TopicEnds {
    private final Uuid id;
    private final Map<Integer, Long> ends;

    TopicEnds(TopicSetup.Found found) {
        id = found.id();
        ends = new ConcurrentHashMap<>(found.ends());
    }

    /** To be taken before the broker is asked, since records are sent meanwhile. */
    Map<Integer, Long> known() {
        return Map.copyOf(ends);
    }

    /** False if the topic is another one, or is shorter than was known. */
    boolean advance(Map<Integer, Long> known, TopicSetup.Found now) {
        now.ends().forEach((partition, end) -> ends.merge(partition, end, Math::max));
        return now.id().equals(id)
                && known.entrySet().stream()
                        .allMatch(end -> now.ends().getOrDefault(end.getKey(), 0L) >= end.getValue());
    }

    /** For the records that are sent next. Runs {@code onGap} if one of them gets the offset of an earlier record. */
    Callback follow(Runnable onGap) {
        Map<Integer, Long> known = known();
        return (stored, failure) -> {
            if (failure == null && stored.hasOffset()) {
                if (stored.offset() < known.getOrDefault(stored.partition(), 0L)) {
                    onGap.run();
                }
                ends.merge(stored.partition(), stored.offset() + 1, Math::max);
            }
        };
    }
}
