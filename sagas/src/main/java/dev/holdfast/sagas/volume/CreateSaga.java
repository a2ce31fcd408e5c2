package dev.holdfast.sagas.volume;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.node.NodeCommand;
import dev.holdfast.commands.node.NodeCommand.ReserveSpace;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.Patience;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Creates a volume: reserve space on each node, then create the replicas.
 *
 * <p>If a node refuses, fails or stays silent, or the volume is deleted meanwhile, the replicas are deleted, which
 * releases their space and the name.
 */
public final class CreateSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof CreateRequested create) {
            List<NodeCommand> space = create.replicas().stream()
                    .<NodeCommand>map(replica -> new ReserveSpace(
                            replica.node().id(),
                            replica.diskId(),
                            run.volumeId(),
                            replica.replicaId(),
                            create.sizeBytes(),
                            settings.overProvisionPercent()))
                    .toList();
            return run.reserveThenTake(space, Step.CREATE_REPLICAS);
        } else if (event instanceof OperationAbandoned) {
            return run.take(Step.DELETE_REPLICAS);
        }
        return Saga.finished(event, Step.DELETE_REPLICAS) ? run.finish() : Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return Optional.of(step == Step.CREATE_REPLICAS ? Patience.CREATE : Patience.CLEAN_UP);
    }
}
