package dev.holdfast.sagas.rebuild;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Takes back a replica that missed no write: export it, check that the engine has taken none, and add it to the quorum. If it stops
 * short, the replica stays failed, and an engine that may hold it is replaced.
 */
public final class RejoinSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof RejoinStarted) {
            return run.take(Step.EXPORT_RETURNED);
        } else if (Saga.finished(event, Step.EXPORT_RETURNED)) {
            return run.take(Step.CHECK_UNWRITTEN);
        }
        return Saga.finished(event, Step.CHECK_UNWRITTEN) ? run.take(Step.REJOIN) : Reaction.none();
    }

    /** The last step has no deadline, because giving it up fences an engine whose agent may not be there to start the next. */
    @Override
    public Optional<Duration> patience(Step step) {
        return step == Step.REJOIN ? Optional.empty() : Optional.of(Timeouts.EXPORT);
    }
}
