package dev.holdfast.sagas.axon;

import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.sagas.Sagas;
import java.util.Optional;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.messaging.annotation.MessageHandlingMember;
import org.axonframework.modelling.saga.AssociationResolver;
import org.jspecify.annotations.Nullable;

/** Leads an event to its operation's saga, if it may concern one. */
public final class ByOperation implements AssociationResolver {
    /** Empty if the event concerns no saga. */
    public static Optional<String> of(EventMessage<?> message) {
        Recorded recorded = EventMetadata.whole(message.getMetaData());
        return Optional.ofNullable(recorded.origin().operationId())
                .filter(unused -> Sagas.mayConcernOne(recorded.event()))
                .map(OperationId::value);
    }

    @Override
    public <T> void validate(String property, MessageHandlingMember<T> handler) {
        // Every event may belong to an operation.
    }

    @Override
    public <T> @Nullable Object resolve(String property, EventMessage<?> message, MessageHandlingMember<T> handler) {
        return of(message).orElse(null);
    }
}
