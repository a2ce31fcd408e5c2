package dev.holdfast.sagas.rebuild;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;

/** Resynchronises the replicas in place. They stay in sync throughout, so there is nothing to undo. */
public final class ResyncSaga {
    public static final Flow<VolumeRun> FLOW = flow(on(ResyncStarted.class), step(AWAIT_ENGINE), step(RESYNC));

    private ResyncSaga() {}
}
