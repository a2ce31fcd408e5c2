package dev.holdfast.sagas.attachment;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import java.time.Duration;
import java.util.Optional;

/** Attaches a volume by the steps of a reconfigure. A detach undoes it, and an abandoned attach ends when that has. */
public final class AttachSaga implements Saga {
    private final Saga reconfigure = new ReconfigureSaga();

    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        return event instanceof OperationAbandoned ? run.take(Step.AWAIT_DETACH) : reconfigure.on(event, run, settings);
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return reconfigure.patience(step);
    }
}
