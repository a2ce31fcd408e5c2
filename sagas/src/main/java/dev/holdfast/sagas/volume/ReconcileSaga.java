package dev.holdfast.sagas.volume;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.VolumeEvent.DifferenceFound;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/** Mends a difference between a node and the record. That is one order, which only ends or inspects, so there is nothing to undo. */
public final class ReconcileSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        return event instanceof DifferenceFound ? run.take(Step.AWAIT_MEND) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return Optional.of(Timeouts.CLEAN_UP);
    }
}
