package dev.holdfast.server.log;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Recorded;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The decisions of one transaction. Each sees those before it, and nothing is written until all have been made. */
public final class AppendBatch {
    /** An event, and its aggregate after it. */
    record Entry(LogEntry stored, Logged logged, StateCache.Folded<AggregateState> after) {}

    private final LogEnd.Link start;
    private final Function<String, Optional<StateCache.Folded<AggregateState>>> stored;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, Optional<StateCache.Folded<AggregateState>>> states = new HashMap<>();

    AppendBatch(LogEnd.Link start, Function<String, Optional<StateCache.Folded<AggregateState>>> stored) {
        this.start = start;
        this.stored = stored;
    }

    /** Empty if the aggregate has no event. */
    public Optional<StateCache.Folded<AggregateState>> stateOf(String aggregateId) {
        return states.computeIfAbsent(aggregateId, stored);
    }

    public void append(AggregateType type, String aggregateId, Recorded recorded) {
        Optional<StateCache.Folded<AggregateState>> before = stateOf(aggregateId);
        long sequence = before.map(StateCache.Folded::sequence).orElse(-1L) + 1;
        LogEntry row = end().next(EventRows.of(type, aggregateId, sequence, recorded));
        // As it reads back, so that memory holds what a replay would give, and an event that cannot be read is never
        // stored.
        Event read = Json.read(row.payload(), recorded.event().getClass());
        Logged logged = new Logged(
                row.position(),
                row.time(),
                type,
                aggregateId,
                sequence,
                new Recorded(recorded.id(), recorded.subject(), recorded.origin(), read));
        StateCache.Folded<AggregateState> after = StateCache.Folded.after(before, logged, AggregateState::after);
        entries.add(new Entry(row, logged, after));
        states.put(aggregateId, Optional.of(after));
    }

    /** Runs the work, and takes its events back if it throws. */
    public <T> T attempt(Supplier<T> action) {
        int kept = entries.size();
        try {
            return action.get();
        } catch (RuntimeException e) {
            List<Entry> undone = entries.subList(kept, entries.size());
            undone.forEach(entry -> states.remove(entry.logged().aggregateId()));
            undone.clear();
            entries.forEach(entry -> states.put(entry.logged().aggregateId(), Optional.of(entry.after())));
            throw e;
        }
    }

    /** That of the last event so far. */
    long position() {
        return end().position();
    }

    LogEnd.Link end() {
        return entries.isEmpty()
                ? start
                : LogEnd.Link.of(entries.get(entries.size() - 1).stored());
    }

    List<Entry> entries() {
        return entries;
    }
}
