package dev.holdfast.sagas.axon;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.sagas.Sagas;
import org.axonframework.eventhandling.DomainEventMessage;
import org.axonframework.eventhandling.EventHandler;

/** The Axon side of {@link Sagas#relay}. */
public final class ReleaseHandler {
    @EventHandler
    void on(Event event, DomainEventMessage<?> message, SagaRuntime runtime) {
        Sagas.relay(event, message.getAggregateIdentifier())
                .ifPresent(command -> runtime.send(command, EventMetadata.whole(message.getMetaData())));
    }
}
