package dev.holdfast.sagas.volume;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.NodeCommand.ResizeSpace;
import dev.holdfast.commands.event.ExpansionEvent.ExpansionRequested;
import dev.holdfast.commands.event.ExpansionEvent.ExpansionStarted;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.VolumeRun;
import java.util.List;

/**
 * Expands a volume. Once every replica has prepared, the volume decides, and from then on the expansion only goes forward. The
 * replicas grow under a new engine if the volume is attached, and otherwise when they are told to.
 */
public final class ExpandSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(ExpansionRequested.class, undoneBy(Undo.CANCEL_EXPANSION)),
        step(AWAIT_VOLUME),
        on(ExpansionStarted.class),
        reserve(ExpandSaga::space,   undoneBy(Release.SPARE_SPACE)),
        step(PREPARE_EXPANSION,      within(PROCESSES)),
        step(AWAIT_ENGINE),
        step(RESHAPE,                within(PROCESSES)));
    // spotless:on

    private ExpandSaga() {}

    private static List<ResizeSpace> space(VolumeRun run) {
        return run.moreSpaceFor(run.event(ExpansionStarted.class).needsOrSize());
    }
}
