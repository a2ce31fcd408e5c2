package dev.holdfast.sagas.axon;

import dev.holdfast.commands.event.Event;
import dev.holdfast.sagas.Saga;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.messaging.annotation.MessageHandlingMember;
import org.axonframework.modelling.saga.MetaDataAssociationResolver;
import org.jspecify.annotations.Nullable;

/** Leads an event to its operation's saga, if it may concern one. */
public final class ByOperation extends MetaDataAssociationResolver {
    @Override
    public <T> @Nullable Object resolve(String property, EventMessage<?> message, MessageHandlingMember<T> handler) {
        return Saga.mayConcernOne((Event) message.getPayload()) ? super.resolve(property, message, handler) : null;
    }
}
