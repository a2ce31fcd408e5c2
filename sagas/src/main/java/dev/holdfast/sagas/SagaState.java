package dev.holdfast.sagas;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.sagas.flow.Reaction;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.flow.VolumeRun;

/** All that is stored of a volume's running saga. Its step is state on the volume. */
public record SagaState(OperationKind kind, VolumeId volumeId, OperationId operationId) {
    /** What follows from one of the operation's events: the saga's next commands, or a new step's deadline. */
    public Reaction react(Event event, Settings settings) {
        return Sagas.of(kind) instanceof Saga.OfVolume saga
                ? Runner.react(saga.flow(), new VolumeRun(volumeId, operationId, event, settings))
                : Reaction.none();
    }
}
