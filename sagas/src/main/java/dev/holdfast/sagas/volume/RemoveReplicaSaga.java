package dev.holdfast.sagas.volume;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Removes a replica: wait until an engine runs without it, make sure that another replica is really there, then delete
 * it. If the others turn out to be lost, the volume takes it back and the removal fails.
 */
public final class RemoveReplicaSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof RemovalRequested) {
            return run.take(Step.AWAIT_ENGINE);
        } else if (Saga.finished(event, Step.AWAIT_ENGINE)) {
            return run.take(Step.VERIFY_SURVIVOR);
        } else if (Saga.finished(event, Step.VERIFY_SURVIVOR)) {
            return run.take(Step.DELETE_REPLICAS);
        }
        return Saga.finished(event, Step.DELETE_REPLICAS) ? run.finish() : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return step == Step.AWAIT_ENGINE ? Optional.empty() : Optional.of(Timeouts.CLEAN_UP);
    }
}
