package dev.holdfast.sagas.transfer;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.CLEAN_UP;
import static dev.holdfast.sagas.flow.Timeouts.LEASE;

import dev.holdfast.commands.event.TransferEvent.ReadRequested;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;

/** Serves a snapshot to a client, for as long as the client renews its lease. */
public final class ExportSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(ReadRequested.class,                  undoneBy(Undo.DISCARD_TEMPORARY_SNAPSHOT)),
        step(AWAIT_VOLUME),
        step(CHECK_SNAPSHOT,   within(CLEAN_UP)),
        step(SERVE_SNAPSHOT,   within(CLEAN_UP), undoneBy(Undo.STOP_SERVING)),
        step(AWAIT_CLIENT,     within(LEASE)),
        step(RECHECK_SNAPSHOT, within(CLEAN_UP)));
    // spotless:on

    private ExportSaga() {}
}
