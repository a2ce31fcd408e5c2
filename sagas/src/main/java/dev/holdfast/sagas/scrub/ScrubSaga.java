package dev.holdfast.sagas.scrub;

import static dev.holdfast.commands.operation.Step.SCRUB;
import static dev.holdfast.sagas.flow.Steps.flow;
import static dev.holdfast.sagas.flow.Steps.on;
import static dev.holdfast.sagas.flow.Steps.step;

import dev.holdfast.commands.event.ScrubEvent.ScrubRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;

/** Checks a volume's replicas against each other. It writes only bytes that are known to be right, so there is nothing to undo. */
public final class ScrubSaga {
    public static final Flow<VolumeRun> FLOW = flow(on(ScrubRequested.class), step(SCRUB));

    private ScrubSaga() {}
}
