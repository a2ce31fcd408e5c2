package dev.holdfast.server.axon;

import dev.holdfast.aggregates.axon.Aggregates;
import dev.holdfast.aggregates.axon.RuleAggregate;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.StoredEvent;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.axonframework.eventhandling.DomainEventMessage;
import org.axonframework.eventhandling.GenericDomainEventMessage;

/**
 * Spares each command the replay of its aggregate's whole history, by giving Axon a snapshot from memory.
 *
 * <p>It folds only events that have a position, and so are committed. Axon reads any later ones after the snapshot, so the cache cannot
 * be stale, whoever has appended.
 */
final class ReplayCache {
    private static final int CAPACITY = 10_000;

    private record Folded(String type, long sequence, RuleAggregate<?, ?> aggregate) {}

    private final EventLog log;
    private final Map<String, Folded> byId = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Folded> eldest) {
            return size() > CAPACITY;
        }
    });

    ReplayCache(EventLog log) {
        this.log = log;
    }

    Optional<DomainEventMessage<?>> snapshotOf(String id) {
        Folded folded = byId.get(id);
        List<StoredEvent> news = log.ofAggregate(id, folded == null ? -1 : folded.sequence());
        if (!news.isEmpty()) {
            StoredEvent last = news.get(news.size() - 1);
            RuleAggregate<?, ?> before =
                    folded == null ? Aggregates.blank(last.decode().aggregateType()) : folded.aggregate();
            folded = new Folded(
                    last.aggregateType(),
                    last.sequence(),
                    before.copyAfter(
                            id,
                            news.stream()
                                    .map(event -> event.decode().recorded())
                                    .toList()));
            byId.put(id, folded);
        }
        // A copy, because Axon applies events to what it is given.
        return folded == null
                ? Optional.empty()
                : Optional.of(new GenericDomainEventMessage<>(
                        folded.type(), id, folded.sequence(), folded.aggregate().copyAfter(id, List.of())));
    }
}
