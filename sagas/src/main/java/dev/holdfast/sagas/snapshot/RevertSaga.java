package dev.holdfast.sagas.snapshot;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Reverts a volume: wait for its turn, and have every replica prepare a new top layer. The last step puts that in use if
 * the volume has decided for it, and otherwise discards it.
 */
public final class RevertSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof SnapshotEvent.RevertRequested) {
            return run.take(Step.AWAIT_VOLUME);
        } else if (Saga.finished(event, Step.AWAIT_VOLUME)) {
            return run.take(Step.PREPARE_REVERT);
        }
        return Saga.finished(event, Step.PREPARE_REVERT) || event instanceof OperationAbandoned
                ? run.take(Step.RESHAPE)
                : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return step == Step.RESHAPE ? Optional.of(Timeouts.PROCESSES) : Optional.empty();
    }
}
