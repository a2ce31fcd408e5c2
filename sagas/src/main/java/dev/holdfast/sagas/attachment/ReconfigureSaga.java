package dev.holdfast.sagas.attachment;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.flow.VolumeRun;

/**
 * Replaces a volume's engine. Every in-sync replica drops its old export and serves the new epoch's, then the new engine
 * starts and the old one is killed. If the set changes on the way, the volume asks for another engine and the flow starts over.
 */
public final class ReconfigureSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(EngineRequested.class),
        step(EXPORT_REPLICAS, within(Timeouts.EXPORT)),
        step(START_ENGINE,    within(PROCESSES)));
    // spotless:on

    private ReconfigureSaga() {}
}
