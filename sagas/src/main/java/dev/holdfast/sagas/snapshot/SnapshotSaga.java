package dev.holdfast.sagas.snapshot;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.commands.operation.Step.MEASURE_LAYERS;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Steps.reserve;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.event.SnapshotEvent.SnapshotRequested;
import dev.holdfast.commands.event.SpaceEvent.SpaceRequested;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.VolumeRun;

/** Takes a snapshot. A detached volume has no engine to switch, so its snapshot is taken once the layers are added. */
public final class SnapshotSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(SnapshotRequested.class,        undoneBy(Undo.DISCARD_SNAPSHOT)),
        step(AWAIT_VOLUME),
        step(MEASURE_LAYERS,               within(PROCESSES)),
        on(SpaceRequested.class),
        reserve(VolumeRun::requestedSpace, undoneBy(Release.SPARE_SPACE)),
        step(ADD_LAYERS,                   within(PROCESSES)),
        step(SWITCH_LAYERS,                within(PROCESSES)));
    // spotless:on

    private SnapshotSaga() {}
}
