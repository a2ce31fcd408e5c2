package dev.holdfast.sagas.snapshot;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.commands.operation.Step.MEASURE_LAYERS;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Steps.reserve;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.event.SnapshotEvent.RevertRequested;
import dev.holdfast.commands.event.SpaceEvent.SpaceRequested;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.VolumeRun;

/**
 * Reverts a volume. Every replica prepares a new top layer. Reshaping puts that layer in use if the volume has decided for it, and
 * otherwise discards it.
 */
public final class RevertSaga {

    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(RevertRequested.class),
        step(AWAIT_VOLUME),
        step(MEASURE_LAYERS,               within(PROCESSES)),
        on(SpaceRequested.class),
        reserve(VolumeRun::requestedSpace, undoneBy(Release.SPARE_SPACE)),
        step(PREPARE_REVERT,               undoneBy(Undo.RAISE_EPOCH), undoneBy(step(RESHAPE, within(PROCESSES)))),
        step(RESHAPE,                      within(PROCESSES)));
    // spotless:on

    private RevertSaga() {}
}
