package dev.holdfast.sagas.volume;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/** Deletes a volume: delete its replicas, which releases their space and its name. It is never undone. */
public final class DeleteSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof DeleteRequested) {
            return run.take(Step.DELETE_REPLICAS);
        }
        return Saga.finished(event, Step.DELETE_REPLICAS) ? run.finish() : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return Optional.of(Timeouts.CLEAN_UP);
    }
}
