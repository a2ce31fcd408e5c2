package dev.holdfast.sagas.rebuild;

import dev.holdfast.commands.NodeCommand.ReserveSlot;
import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Rebuilds a replica: reserve a slot and space, create the target with the snapshots' layers, export it, copy, splice, release the slot.
 *
 * <p>Wherever it is overtaken, it is compensated in reverse: wait until no engine can hold the target, delete the
 * target, and release the space and the slot. It is never resumed; the planner starts a fresh one, with a fresh
 * replica, if one is still needed.
 */
public final class RebuildSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof RebuildStarted started) {
            Placement target = started.target();
            NodeId node = target.node().id();
            return run.reserveThenTake(
                    List.of(
                            new ReserveSlot(node, run.volumeId(), started.rebuildId(), settings.rebuildsPerNode()),
                            new ReserveSpace(
                                    node,
                                    target.diskId(),
                                    run.volumeId(),
                                    target.replicaId(),
                                    started.sizeBytes(),
                                    settings.overProvisionPercent())),
                    started.snapshots() == null ? Step.CREATE_TARGET : Step.SERVE_LAYERS);
        } else if (event instanceof OperationAbandoned) {
            return run.take(Step.FENCE_TARGET);
        } else if (event instanceof StepFinished finished) {
            return switch (finished.step()) {
                case SERVE_LAYERS -> run.take(Step.FETCH_LAYERS);
                case CREATE_TARGET, FETCH_LAYERS -> run.take(Step.EXPORT_TARGET);
                case EXPORT_TARGET -> run.take(Step.AWAIT_ENGINE);
                case AWAIT_ENGINE -> run.take(Step.COPY);
                case COPY -> run.take(Step.SPLICE);
                case FENCE_TARGET -> run.take(Step.DELETE_REPLICAS);
                case SPLICE, DELETE_REPLICAS -> run.finish();
                default -> Reaction.none();
            };
        }
        return Reaction.none();
    }

    /** A copy takes as long as it takes: the engine's agent watches the target, and reports it if it fails. */
    @Override
    public Optional<Duration> patience(Step step) {
        return switch (step) {
            case CREATE_TARGET, EXPORT_TARGET -> Optional.of(Timeouts.PROCESSES);
            case SERVE_LAYERS, DELETE_REPLICAS -> Optional.of(Timeouts.CLEAN_UP);
            default -> Optional.empty();
        };
    }
}
