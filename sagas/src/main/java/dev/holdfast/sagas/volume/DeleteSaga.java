package dev.holdfast.sagas.volume;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Steps;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.flow.VolumeRun;

/** Deletes a volume, which releases its space and its name. It is never undone. */
public final class DeleteSaga {
    /** Past its deadline the step ends anyway. A node that is away deletes its replica when it returns. */
    public static final Steps<VolumeRun> DELETION = step(DELETE_REPLICAS, within(Timeouts.CLEAN_UP), freesResources());

    public static final Flow<VolumeRun> FLOW = flow(on(DeleteRequested.class), DELETION);

    private DeleteSaga() {}
}
