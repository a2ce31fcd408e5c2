package dev.holdfast.sagas.snapshot;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * The original's part of a clone or an export: wait until the snapshot is ready and no layer is being merged, have a
 * replica serve it, and wait for its {@code reader}. However it ends, the serving stops and a temporary snapshot goes.
 */
public record ReadSaga(Step reader) implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof TransferEvent.ReadRequested) {
            return run.take(Step.AWAIT_VOLUME);
        } else if (Saga.finished(event, Step.AWAIT_VOLUME)) {
            return run.take(Step.SERVE_SNAPSHOT);
        }
        return Saga.finished(event, Step.SERVE_SNAPSHOT) ? run.take(reader) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return switch (step) {
            case SERVE_SNAPSHOT -> Optional.of(Timeouts.CLEAN_UP);
            case AWAIT_CLIENT -> Optional.of(Timeouts.LEASE);
            default -> Optional.empty();
        };
    }
}
