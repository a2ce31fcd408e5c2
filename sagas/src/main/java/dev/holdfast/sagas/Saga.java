package dev.holdfast.sagas;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.EngineEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NameEvent;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.attachment.AttachSaga;
import dev.holdfast.sagas.attachment.DetachSaga;
import dev.holdfast.sagas.attachment.ReconfigureSaga;
import dev.holdfast.sagas.rebuild.RebuildSaga;
import dev.holdfast.sagas.rebuild.RejoinSaga;
import dev.holdfast.sagas.rebuild.ResyncSaga;
import dev.holdfast.sagas.snapshot.DeleteSnapshotSaga;
import dev.holdfast.sagas.snapshot.ReadSaga;
import dev.holdfast.sagas.snapshot.RevertSaga;
import dev.holdfast.sagas.snapshot.SnapshotSaga;
import dev.holdfast.sagas.volume.CreateSaga;
import dev.holdfast.sagas.volume.DeleteSaga;
import dev.holdfast.sagas.volume.ExpandSaga;
import dev.holdfast.sagas.volume.ReconcileSaga;
import dev.holdfast.sagas.volume.RemoveReplicaSaga;
import java.time.Duration;
import java.util.Optional;

/**
 * One kind of operation, as a function from each of its events to what happens next.
 *
 * <p>A saga proposes and the volume disposes: a step that has become stale by the time it arrives is not admitted, and
 * the saga hears instead that its operation was abandoned. Nothing is ever resent, since an order stays open until it
 * is answered.
 */
public interface Saga {
    Reaction on(Event event, Run run, Settings settings);

    /** How long the step may take before the volume is told to give up on it. Empty means that it has another exit. */
    Optional<Duration> patience(Step step);

    /** Empty for the operations that are over in one decision, and for those of a node or the cluster. */
    static Optional<Saga> of(OperationKind kind) {
        return Optional.ofNullable(
                switch (kind) {
                    case CREATE -> new CreateSaga();
                    case DELETE -> new DeleteSaga();
                    case ATTACH -> new AttachSaga();
                    case DETACH -> new DetachSaga();
                    case RECONFIGURE -> new ReconfigureSaga();
                    case REBUILD -> new RebuildSaga();
                    case RESYNC -> new ResyncSaga();
                    case REJOIN -> new RejoinSaga();
                    case REMOVE_REPLICA -> new RemoveReplicaSaga();
                    case RECONCILE -> new ReconcileSaga();
                    case EXPAND -> new ExpandSaga();
                    case SNAPSHOT -> new SnapshotSaga();
                    case DELETE_SNAPSHOT -> new DeleteSnapshotSaga();
                    case REVERT -> new RevertSaga();
                    case CLONE -> new ReadSaga(Step.AWAIT_CLONE);
                    case EXPORT -> new ReadSaga(Step.AWAIT_CLIENT);
                    default -> null;
                });
    }

    /** Most events are of kinds that no saga acts on, and looking a saga up costs a query. */
    static boolean mayConcernOne(Event event) {
        if (event instanceof OperationEvent.OperationStarted started) {
            return of(started.kind()).isPresent();
        } else if (event instanceof OperationEvent.OperationEnded ended) {
            return of(ended.kind()).isPresent();
        }
        return !(event instanceof OrderEvent
                || event instanceof NodeEvent
                || event instanceof NameEvent
                || event instanceof ReplicaEvent.ReplicaCreated
                || event instanceof EngineEvent.ReplicaExported
                || event instanceof VolumeEvent.HealthChanged
                || event instanceof VolumeEvent.VolumeCreated
                || event instanceof VolumeEvent.VolumeUpdated);
    }

    static boolean finished(Event event, Step step) {
        return event instanceof StepFinished done && done.step() == step;
    }
}
