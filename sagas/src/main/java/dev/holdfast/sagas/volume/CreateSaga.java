package dev.holdfast.sagas.volume;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.flow.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Creates a volume: reserve space on each node, then make the replicas. A clone's are filled from a snapshot that the
 * original serves. An import's first is written by the client, and the others are filled from that.
 *
 * <p>If a node refuses, fails or stays silent, the source is lost, or the volume is deleted meanwhile, the replicas are
 * deleted, which releases their space and the name.
 */
public final class CreateSaga implements Saga {
    @Override
    public Reaction on(Event event, Run run, Settings settings) {
        if (event instanceof CreateRequested create) {
            return start(create, run, settings);
        } else if (event instanceof OperationAbandoned) {
            return run.take(Step.DELETE_REPLICAS);
        } else if (event instanceof StepFinished finished) {
            return switch (finished.step()) {
                case OPEN_UPLOAD -> run.take(Step.AWAIT_CLIENT);
                case AWAIT_CLIENT -> run.take(Step.SEAL_UPLOAD);
                case SEAL_UPLOAD, AWAIT_SOURCE -> run.take(Step.FILL_REPLICAS);
                case DELETE_REPLICAS -> run.finish();
                default -> Reaction.none();
            };
        }
        return Reaction.none();
    }

    @Override
    public Optional<Duration> patience(Step step) {
        return switch (step) {
            case CREATE_REPLICAS, OPEN_UPLOAD -> Optional.of(Timeouts.CREATE);
            case AWAIT_CLIENT -> Optional.of(Timeouts.LEASE);
            case DELETE_REPLICAS -> Optional.of(Timeouts.CLEAN_UP);
            default -> Optional.empty();
        };
    }

    private static Reaction start(CreateRequested create, Run run, Settings settings) {
        List<Command> needs = new ArrayList<>();
        create.replicas()
                .forEach(replica -> needs.add(new ReserveSpace(
                        replica.node().id(),
                        replica.diskId(),
                        run.volumeId(),
                        replica.replicaId(),
                        create.sizeBytes(),
                        settings.overProvisionPercent())));
        VolumeSource from = create.from();
        VolumeSource.Original original = from == null ? null : from.copyOf();
        if (original == null) {
            return run.reserveThenTake(needs, from == null ? Step.CREATE_REPLICAS : Step.OPEN_UPLOAD);
        }
        needs.add(new VolumeCommand.ReadSnapshot(
                original.volumeId(), original.snapshotId(), run.volumeId(), Precondition.NONE));
        return run.reserveThenTake(needs, Step.AWAIT_SOURCE);
    }
}
