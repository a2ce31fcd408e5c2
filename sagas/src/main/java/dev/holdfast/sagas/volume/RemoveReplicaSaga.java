package dev.holdfast.sagas.volume;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.CLEAN_UP;
import static dev.holdfast.sagas.volume.DeleteSaga.DELETION;

import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;

/**
 * Removes a replica, once an engine runs without it and another replica is known to be there. If the others turn out to be lost,
 * the volume takes the replica back and the removal fails.
 */
public final class RemoveReplicaSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(RemovalRequested.class),
        step(AWAIT_ENGINE),
        step(VERIFY_SURVIVOR, within(CLEAN_UP)),
        DELETION);
    // spotless:on

    private RemoveReplicaSaga() {}
}
