package dev.holdfast.sagas.snapshot;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.event.SnapshotEvent.SnapshotDeleteRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;

/** Deletes a snapshot. It is never undone: the planner repeats one that fails. */
public final class DeleteSnapshotSaga {
    public static final Flow<VolumeRun> FLOW =
            flow(on(SnapshotDeleteRequested.class), step(AWAIT_VOLUME), step(MERGE_LAYERS));

    private DeleteSnapshotSaga() {}
}
