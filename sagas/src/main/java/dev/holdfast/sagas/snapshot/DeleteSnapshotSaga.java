package dev.holdfast.sagas.snapshot;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import java.time.Duration;
import java.util.Optional;

/** Deletes a snapshot: wait for its turn, then merge its layer on every replica. It is never undone; the planner repeats one that fails. */
public final class DeleteSnapshotSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof SnapshotEvent.SnapshotDeleteRequested) {
            return run.take(Step.AWAIT_VOLUME);
        }
        return Saga.finished(event, Step.AWAIT_VOLUME) ? run.take(Step.MERGE_LAYERS) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return Optional.empty();
    }
}
