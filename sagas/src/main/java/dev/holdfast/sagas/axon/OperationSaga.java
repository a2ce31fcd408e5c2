package dev.holdfast.sagas.axon;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.SagaState;
import dev.holdfast.sagas.Sagas;
import org.axonframework.eventhandling.DomainEventMessage;
import org.axonframework.messaging.MetaData;
import org.axonframework.modelling.saga.SagaEventHandler;
import org.axonframework.modelling.saga.SagaLifecycle;
import org.axonframework.modelling.saga.StartSaga;
import org.jspecify.annotations.Nullable;

/**
 * The Axon side of every saga. One class serves all kinds, so that an event costs one lookup and reaches its saga in
 * one defined order, and so that the stored form is just a {@link SagaState}.
 */
public final class OperationSaga {
    private @Nullable SagaState run;

    @StartSaga
    @SagaEventHandler(associationProperty = EventMetadata.OPERATION_ID, associationResolver = ByOperation.class)
    void start(OperationStarted started, DomainEventMessage<?> message) {
        if (Sagas.of(started.kind()) instanceof Saga.OfVolume) {
            run = new SagaState(started.kind(), new VolumeId(message.getAggregateIdentifier()), started.operationId());
        } else {
            SagaLifecycle.end();
        }
    }

    @SagaEventHandler(associationProperty = EventMetadata.OPERATION_ID, associationResolver = ByOperation.class)
    void on(Event event, MetaData metadata, SagaRuntime runtime) {
        if (event instanceof OperationEnded) {
            runtime.end(requireNonNull(run));
            SagaLifecycle.end();
        } else {
            runtime.react(requireNonNull(run), EventMetadata.whole(metadata));
        }
    }
}
