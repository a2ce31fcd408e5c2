package dev.holdfast.sagas.rebuild;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.flow.VolumeRun;

/**
 * Lets a failed replica catch up. If it stops short, the replica stays failed, and the volume replaces an engine that may hold it. So the last
 * steps have no deadline: giving them up would fence an engine whose agent may not be there to start the next.
 */
public final class RejoinSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
            on(RejoinStarted.class),
            step(AWAIT_ENGINE),
            step(ALIGN_LAYERS,    within(Timeouts.PROCESSES)),
            step(EXPORT_RETURNED, within(Timeouts.EXPORT)),
            step(CHECK_UNWRITTEN, within(Timeouts.EXPORT)),
            step(CATCH_UP),
            step(REJOIN));
    // spotless:on

    private RejoinSaga() {}
}
