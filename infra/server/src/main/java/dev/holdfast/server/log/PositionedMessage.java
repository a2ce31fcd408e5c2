package dev.holdfast.server.log;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Logged;
import java.util.Map;
import org.axonframework.eventhandling.GenericDomainEventMessage;
import org.axonframework.eventhandling.GenericTrackedDomainEventMessage;
import org.axonframework.eventhandling.GlobalSequenceTrackingToken;
import org.axonframework.eventhandling.TrackedEventMessage;
import org.axonframework.messaging.MetaData;

/** An event as Axon's processors take it. Its token is its position, and its metadata also carries the row it was read from. */
public final class PositionedMessage {
    private static final String STORED = "stored";
    private static final String LOGGED = "logged";

    private PositionedMessage() {}

    static TrackedEventMessage<?> of(LogEntry stored, Logged logged) {
        MetaData metadata =
                new MetaData(Map.of(EventMetadata.WHOLE, logged.recorded(), STORED, stored, LOGGED, logged));
        return new GenericTrackedDomainEventMessage<>(
                new GlobalSequenceTrackingToken(stored.position()),
                new GenericDomainEventMessage<>(
                        stored.aggregateType(),
                        stored.aggregateId(),
                        stored.sequence(),
                        logged.event(),
                        metadata,
                        stored.id(),
                        stored.time()));
    }

    public static LogEntry stored(MetaData metadata) {
        return (LogEntry) requireNonNull(metadata.get(STORED));
    }

    public static Logged logged(MetaData metadata) {
        return (Logged) requireNonNull(metadata.get(LOGGED));
    }
}
