package dev.holdfast.sagas.rebuild;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.CLEAN_UP;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;
import static dev.holdfast.sagas.volume.DeleteSaga.DELETION;

import dev.holdfast.commands.NodeCommand.ReserveSlot;
import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.VolumeRun;
import java.util.List;

/**
 * Rebuilds a replica. A rebuild is good for one epoch. One that is overtaken is undone and never resumed: the planner starts a
 * fresh one, with a fresh replica, if one is still needed.
 *
 * <p>The copies have no deadline. The engine's agent watches the target, and reports it if it fails.
 */
public final class RebuildSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(RebuildStarted.class),
        reserve(RebuildSaga::slot,                     undoneBy(Release.REBUILD_SLOT)),
        reserve(RebuildSaga::space,                    undoneBy(Release.SPACE)),
        oneOf(
            inCase(RebuildSaga::hasSnapshots,
                step(SERVE_LAYERS,  within(CLEAN_UP),  undoneBy(Undo.STOP_SERVING)),
                step(FETCH_LAYERS,                     undoneBy(DELETION))),
            otherwise(
                step(CREATE_TARGET, within(PROCESSES), undoneBy(DELETION)))),
        step(EXPORT_TARGET,         within(PROCESSES)),
        step(AWAIT_ENGINE),
        step(COPY,                                     undoneBy(step(FENCE_TARGET))),
        step(SPLICE,                freesResources()));
    // spotless:on

    private RebuildSaga() {}

    private static boolean hasSnapshots(VolumeRun run) {
        return run.event(RebuildStarted.class).snapshots() != null;
    }

    private static List<ReserveSlot> slot(VolumeRun run) {
        NodeId node = run.event(RebuildStarted.class).target().node().id();
        return List.of(new ReserveSlot(
                node, run.volumeId(), run.operationId(), run.settings().rebuildsPerNode()));
    }

    private static List<ReserveSpace> space(VolumeRun run) {
        RebuildStarted started = run.event(RebuildStarted.class);
        return List.of(run.spaceFor(started.target(), started.neededOrSize()));
    }
}
