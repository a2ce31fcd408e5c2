package dev.holdfast.sagas.volume;

import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Expands a volume: wait for its turn, reserve the space, and have every replica prepare. The volume then decides, and
 * the replicas grow: under a new engine if it is attached, and otherwise when they are told to.
 *
 * <p>Until that decision, giving back the space undoes it. Afterwards it only goes forward.
 */
public final class ExpandSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof ExpansionEvent.ExpansionRequested) {
            return run.take(Step.AWAIT_VOLUME);
        } else if (event instanceof ExpansionEvent.ExpansionStarted started) {
            return run.reserveThenTake(
                    started.replicas().stream()
                            .map(replica -> new NodeCommand.ResizeSpace(
                                    replica.node().id(),
                                    replica.replicaId(),
                                    started.sizeBytes(),
                                    settings.overProvisionPercent()))
                            .toList(),
                    Step.PREPARE_EXPANSION);
        } else if (Saga.finished(event, Step.PREPARE_EXPANSION)) {
            return run.take(Step.AWAIT_ENGINE);
        }
        return Saga.finished(event, Step.AWAIT_ENGINE) ? run.take(Step.RESHAPE) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return step == Step.PREPARE_EXPANSION || step == Step.RESHAPE
                ? Optional.of(Timeouts.PROCESSES)
                : Optional.empty();
    }
}
