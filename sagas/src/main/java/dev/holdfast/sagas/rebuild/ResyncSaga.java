package dev.holdfast.sagas.rebuild;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import java.time.Duration;
import java.util.Optional;

/** Resynchronises a replica in place, once an engine runs. The replica stays in sync throughout, so there is nothing to undo. */
public final class ResyncSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof ResyncStarted) {
            return run.take(Step.AWAIT_ENGINE);
        }
        return Saga.finished(event, Step.AWAIT_ENGINE) ? run.take(Step.RESYNC) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return Optional.empty();
    }
}
