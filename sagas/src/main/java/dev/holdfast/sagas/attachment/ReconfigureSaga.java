package dev.holdfast.sagas.attachment;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Replaces a volume's engine: every in-sync replica drops its old export and serves the new epoch's, then the new
 * engine starts and the old one is killed. If the set changes on the way, it starts over in the next epoch. There is
 * nothing to undo.
 */
public final class ReconfigureSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof EngineRequested) {
            return run.take(Step.EXPORT_REPLICAS);
        }
        return Saga.finished(event, Step.EXPORT_REPLICAS) ? run.take(Step.START_ENGINE) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return switch (step) {
            case EXPORT_REPLICAS -> Optional.of(Timeouts.EXPORT);
            case START_ENGINE -> Optional.of(Timeouts.PROCESSES);
            default -> Optional.empty();
        };
    }
}
