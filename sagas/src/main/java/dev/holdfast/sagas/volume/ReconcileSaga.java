package dev.holdfast.sagas.volume;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.event.VolumeEvent.DifferenceFound;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.flow.VolumeRun;

/** Mends a difference between a node and the record. Its one order only ends or inspects something, so there is nothing to undo. */
public final class ReconcileSaga {
    public static final Flow<VolumeRun> FLOW =
            flow(on(DifferenceFound.class), step(AWAIT_MEND, within(Timeouts.CLEAN_UP)));

    private ReconcileSaga() {}
}
