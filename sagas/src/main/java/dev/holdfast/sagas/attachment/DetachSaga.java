package dev.holdfast.sagas.attachment;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.Optional;

/**
 * Detaches a volume: let a reconfigure finish so that I/O can drain, stop the attachment's processes, then withdraw
 * the exports. It is never undone. Each step goes on without a silent node, at the price of an unclean stop.
 */
public final class DetachSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof DetachRequested) {
            return run.take(Step.AWAIT_ENGINE);
        } else if (Saga.finished(event, Step.AWAIT_ENGINE)) {
            return run.take(Step.STOP_ATTACHMENT);
        }
        return Saga.finished(event, Step.STOP_ATTACHMENT) ? run.take(Step.WITHDRAW_EXPORTS) : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return Optional.of(step == Step.WITHDRAW_EXPORTS ? Timeouts.CLEAN_UP : Timeouts.PROCESSES);
    }
}
