package dev.holdfast.sagas.backup;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.event.BackupEvent.FollowRequested;
import dev.holdfast.commands.event.BackupEvent.PromoteRequested;
import dev.holdfast.commands.event.SpaceEvent.SpaceRequested;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.VolumeRun;

/** Brings a standby volume to a later backup, and makes it an ordinary volume. */
public final class StandbySaga {
    // spotless:off
    public static final Flow<VolumeRun> FOLLOW = flow(
        on(FollowRequested.class,          undoneBy(Undo.DISCARD_TEMPORARY_SNAPSHOT)),
        step(AWAIT_VOLUME),
        step(MEASURE_LAYERS,               within(PROCESSES)),
        on(SpaceRequested.class),
        reserve(VolumeRun::requestedSpace, undoneBy(Release.SPARE_SPACE)),
        step(PREPARE_RESTORE,              undoneBy(Undo.RAISE_EPOCH), undoneBy(step(RESHAPE, within(PROCESSES)))),
        step(RESHAPE,                      within(PROCESSES)));
    // spotless:on

    public static final Flow<VolumeRun> PROMOTE = flow(on(PromoteRequested.class), step(AWAIT_FOLLOW));

    private StandbySaga() {}
}
