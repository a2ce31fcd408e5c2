package dev.holdfast.sagas.attachment;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.flow.VolumeRun;

/** Attaches a volume, or moves it. A detach undoes it, and an abandoned attach ends when that detach has. */
public final class AttachSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(EngineRequested.class),
        when(AttachSaga::awaitsOldNode,
            step(AWAIT_STOP,  within(Timeouts.HANDOVER))),
        step(EXPORT_REPLICAS, within(Timeouts.EXPORT), undoneBy(step(AWAIT_DETACH))),
        step(START_ENGINE,    within(PROCESSES)));
    // spotless:on

    private AttachSaga() {}

    private static boolean awaitsOldNode(VolumeRun run) {
        return run.event(EngineRequested.class).after() != null;
    }
}
