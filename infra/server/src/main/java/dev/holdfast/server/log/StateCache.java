package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.server.support.LruCache;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Folds an aggregate's events into a state, starting from the last that it has in memory, or else from a stored checkpoint.
 * Only events that have a position count.
 */
public final class StateCache<S> {
    private static final int CAPACITY = 12_000;

    /** A shorter history is read whole, and a longer one has about this many events after its checkpoint at most. */
    static final int CHECKPOINT_EVERY = 32;

    private static final long NO_ERA = 0;

    /** A state, and the last event in it. */
    public record Folded<S>(S state, AggregateType type, long sequence, long position, EventId eventId, Instant time) {
        static <S> Folded<S> of(S state, Logged last) {
            return new Folded<>(
                    state,
                    last.aggregateType(),
                    last.sequence(),
                    last.position(),
                    last.recorded().id(),
                    last.time());
        }

        static <S> Folded<S> after(Optional<Folded<S>> before, Logged logged, Step<S> step) {
            return of(step.on(before.map(Folded::state).orElse(null), logged), logged);
        }
    }

    /** {@code state} is null before the first event. */
    public interface Step<S> {
        S on(@Nullable S state, Logged logged);
    }

    private record Kept<S>(Folded<S> folded, long checkpointSequence, long era) {}

    private final String name;
    private final Class<S> type;
    private final Step<S> step;
    private final EventLog log;
    private final Checkpoints checkpoints;
    private final LruCache<String, Kept<S>> kept = new LruCache<>(CAPACITY);

    public StateCache(String name, Class<S> type, Step<S> step, EventLog log, Checkpoints checkpoints) {
        this.name = name;
        this.type = type;
        this.step = step;
        this.log = log;
        this.checkpoints = checkpoints;
    }

    /** One from memory will do if it has reached the position. Otherwise the newer events are read. */
    public Optional<Folded<S>> reaching(String id, long position) {
        Kept<S> known = kept.get(id);
        return known != null && known.folded().position() >= position
                ? Optional.of(known.folded())
                : read(id, known, NO_ERA);
    }

    /** Takes in a committed event if it is its aggregate's next, which saves reading it later. */
    public void follow(Logged logged) {
        Optional<Folded<S>> before =
                Optional.ofNullable(kept.get(logged.aggregateId())).map(Kept::folded);
        if (logged.sequence() == before.map(Folded::sequence).orElse(-1L) + 1) {
            keep(logged.aggregateId(), Folded.after(before, logged, step), NO_ERA);
        }
    }

    /** For a caller that is itself the only one to append during an era, and {@link #keep}s all that it appends. */
    Optional<Folded<S>> checkedIn(long era, String id) {
        Kept<S> known = kept.get(id);
        return known != null && known.era() == era ? Optional.of(known.folded()) : read(id, known, era);
    }

    void keep(String id, Folded<S> folded, long era) {
        Kept<S> known = kept.get(id);
        keep(id, folded, known == null ? -1 : known.checkpointSequence(), era);
    }

    private void keep(String id, Folded<S> folded, long checkpointSequence, long era) {
        boolean due = folded.sequence() - checkpointSequence >= CHECKPOINT_EVERY;
        kept.put(id, new Kept<>(folded, due ? folded.sequence() : checkpointSequence, era));
        if (due) {
            checkpoints.saveSoon(
                    name,
                    id,
                    type,
                    () -> Optional.ofNullable(kept.get(id)).map(Kept::folded).orElse(folded));
        }
    }

    private Optional<Folded<S>> read(String id, @Nullable Kept<S> known, long era) {
        Optional<Folded<S>> state = Optional.ofNullable(known).map(Kept::folded);
        long saved = known == null ? -1 : known.checkpointSequence();
        int limit = CHECKPOINT_EVERY;
        List<LogEntry> page = log.ofAggregate(id, sequenceOf(state), limit);
        if (known == null && page.size() == limit) {
            state = checkpoints.load(name, id, type);
            saved = sequenceOf(state);
            page = state.isEmpty() ? page : log.ofAggregate(id, saved, limit);
        }
        while (true) {
            for (LogEntry event : page) {
                state = Optional.of(Folded.after(state, event.decode(), step));
            }
            if (page.size() < limit) {
                break;
            }
            limit = EventLog.PAGE;
            page = log.ofAggregate(id, sequenceOf(state), limit);
        }
        if (state.isPresent()) {
            keep(id, state.get(), saved, era);
        }
        return state;
    }

    private long sequenceOf(Optional<Folded<S>> state) {
        return state.map(Folded::sequence).orElse(-1L);
    }
}
