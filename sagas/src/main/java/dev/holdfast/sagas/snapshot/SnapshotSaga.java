package dev.holdfast.sagas.snapshot;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Takes a snapshot: wait for its turn, add a layer to every replica, and have a running engine switch to those. If it stops
 * short, the snapshot is marked as deleting, and its layers are merged away like any other's.
 */
public final class SnapshotSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof SnapshotEvent.SnapshotRequested) {
            return run.take(Step.AWAIT_VOLUME);
        } else if (Saga.finished(event, Step.AWAIT_VOLUME)) {
            return run.take(Step.ADD_LAYERS);
        }
        return Saga.finished(event, Step.ADD_LAYERS) ? run.take(Step.SWITCH_LAYERS) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return step == Step.AWAIT_VOLUME ? Optional.empty() : Optional.of(Timeouts.PROCESSES);
    }
}
