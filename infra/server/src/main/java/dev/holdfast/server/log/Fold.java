package dev.holdfast.server.log;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.server.support.Recent;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Folds an aggregate's events into a state, starting from the last that it has in memory, or else from a stored checkpoint.
 *
 * <p>Only events that have a position are remembered, as only those are certain to be committed. Each use reads the later
 * ones, so no state is stale, whoever has appended.
 */
public final class Fold<S> {
    private static final int CAPACITY = 12_000;

    /** An aggregate that has not been used since the start has at most this many events to read. */
    static final int CHECKPOINT_EVERY = 200;

    /** A state, and the last event in it. */
    public record Folded<S>(S state, AggregateType type, long sequence, long position, EventId eventId, Instant time) {}

    /** {@code state} is null before the first event. */
    public interface Step<S> {
        S on(@Nullable S state, Logged logged);
    }

    private record Kept<S>(Folded<S> folded, long checkpointSequence) {}

    private final String name;
    private final Class<S> type;
    private final Step<S> step;
    private final EventLog log;
    private final Checkpoints checkpoints;
    private final Recent<String, Kept<S>> kept = new Recent<>(CAPACITY);

    public Fold(String name, Class<S> type, Step<S> step, EventLog log, Checkpoints checkpoints) {
        this.name = name;
        this.type = type;
        this.step = step;
        this.log = log;
        this.checkpoints = checkpoints;
    }

    /** With all events that the caller's transaction can see. */
    public Optional<Folded<S>> latest(String id) {
        return read(id).latest;
    }

    /** With all events that have a position. */
    public Optional<Folded<S>> sequenced(String id) {
        return read(id).sequenced;
    }

    /** The same, but one from memory will do if it has reached the position. */
    public Optional<Folded<S>> reaching(String id, long position) {
        return Optional.ofNullable(kept.get(id))
                .map(Kept::folded)
                .filter(folded -> folded.position() >= position)
                .or(() -> sequenced(id));
    }

    private Reading read(String id) {
        Kept<S> known = kept.get(id);
        Optional<Folded<S>> start = known != null ? Optional.of(known.folded()) : checkpoints.load(name, id, type);
        long after = start.map(Folded::sequence).orElse(-1L);
        Reading reading = new Reading(start);
        log.ofAggregate(id, after, reading);
        reading.sequenced.ifPresent(folded -> {
            long saved = known != null ? known.checkpointSequence() : after;
            boolean due = folded.sequence() - saved >= CHECKPOINT_EVERY;
            kept.put(id, new Kept<>(folded, due ? folded.sequence() : saved));
            if (due) {
                checkpoints.saveSoon(name, id, folded, type);
            }
        });
        return reading;
    }

    private final class Reading implements Consumer<StoredEvent> {
        private Optional<Folded<S>> sequenced;
        private Optional<Folded<S>> latest;

        Reading(Optional<Folded<S>> start) {
            sequenced = start;
            latest = start;
        }

        @Override
        public void accept(StoredEvent event) {
            Logged logged = event.decode();
            latest = Optional.of(new Folded<>(
                    step.on(latest.map(Folded::state).orElse(null), logged),
                    logged.aggregateType(),
                    logged.sequence(),
                    logged.position(),
                    logged.recorded().id(),
                    logged.time()));
            sequenced = event.position() > 0 ? latest : sequenced;
        }
    }
}
