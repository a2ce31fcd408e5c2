package dev.holdfast.server.axon;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.axon.Aggregates;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.log.Turn;
import dev.holdfast.server.log.Turns;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.axonframework.common.Registration;
import org.axonframework.common.stream.BlockingStream;
import org.axonframework.eventhandling.DomainEventMessage;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.GenericDomainEventMessage;
import org.axonframework.eventhandling.TrackedEventMessage;
import org.axonframework.eventhandling.TrackingToken;
import org.axonframework.eventsourcing.eventstore.DomainEventStream;
import org.axonframework.eventsourcing.eventstore.EventStore;
import org.axonframework.messaging.MessageDispatchInterceptor;
import org.jspecify.annotations.Nullable;

/** What Axon's aggregates are loaded from and append to: the {@link Turn} of the thread that sends the command. */
@Singleton
final class TurnEventStore implements EventStore {
    private static final Map<String, AggregateType> TYPES =
            Stream.of(AggregateType.values()).collect(Collectors.toMap(TypeNames::spell, type -> type));

    private final Turns turns;

    TurnEventStore(Turns turns) {
        this.turns = turns;
    }

    /** The whole history, as one snapshot. */
    @Override
    public DomainEventStream readEvents(String aggregateId) {
        return turn().stateOf(aggregateId)
                .map(folded -> DomainEventStream.of(new GenericDomainEventMessage<>(
                        TypeNames.spell(folded.type()),
                        aggregateId,
                        folded.sequence(),
                        Aggregates.of(aggregateId, folded.state()))))
                .orElseGet(DomainEventStream::empty);
    }

    @Override
    public void publish(List<? extends EventMessage<?>> events) {
        for (EventMessage<?> each : events) {
            DomainEventMessage<?> event = (DomainEventMessage<?>) each;
            turn().append(
                            requireNonNull(TYPES.get(event.getType())),
                            event.getAggregateIdentifier(),
                            EventMetadata.whole(event.getMetaData()));
        }
    }

    @Override
    public BlockingStream<TrackedEventMessage<?>> openStream(@Nullable TrackingToken token) {
        throw new UnsupportedOperationException("Each processor has a source of its own");
    }

    @Override
    public void storeSnapshot(DomainEventMessage<?> snapshot) {
        throw new UnsupportedOperationException("The log keeps checkpoints of its own");
    }

    @Override
    public Registration subscribe(Consumer<List<? extends EventMessage<?>>> processor) {
        throw new UnsupportedOperationException("Every processor reads by position");
    }

    @Override
    public Registration registerDispatchInterceptor(MessageDispatchInterceptor<? super EventMessage<?>> interceptor) {
        throw new UnsupportedOperationException("An event is stored as its rules have made it");
    }

    private Turn turn() {
        return turns.current().orElseThrow();
    }
}
