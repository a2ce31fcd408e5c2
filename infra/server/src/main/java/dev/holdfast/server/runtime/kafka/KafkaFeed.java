package dev.holdfast.server.runtime.kafka;

import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.log.ProcessorBatch;
import dev.holdfast.server.log.RecoveryState;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.EventMessageHandler;
import org.axonframework.messaging.MetaData;

/**
 * Publishes every event to {@code holdfast.events}, at least once. A batch's token is committed only after the broker
 * has acknowledged all of it, so an outage delays the feed, loses nothing, and holds up no command.
 */
@Singleton
public record KafkaFeed(KafkaClients clients, FeedConnection connection, RecoveryState recoveryState)
        implements EventMessageHandler {
    private static final Duration TIMEOUT = Duration.ofSeconds(8);

    @Override
    public Object handle(EventMessage<?> message) {
        ProcessorBatch.beforeCommit("events", message.getMetaData(), this::publish);
        return true;
    }

    private void publish(List<MetaData> events) {
        requireNoHold();
        FeedConnection.Channel open =
                connection.await(TIMEOUT).orElseThrow(() -> new NotYet(clients.settings() + " is unavailable."));
        requireNoHold();
        CloudEvents records = connection.records();
        connection.send(
                open,
                events.stream()
                        .map(event -> records.event(
                                Topics.EVENTS,
                                null,
                                PositionedMessage.stored(event),
                                PositionedMessage.logged(event).recorded()))
                        .toList());
    }

    private void requireNoHold() {
        if (recoveryState.isHeld()) {
            throw new NotYet("Nothing is published until the pending recovery has been confirmed.");
        }
    }

    /** Axon logs it at each retry, so it has no stack trace. */
    private static final class NotYet extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NotYet(String why) {
            super(why, null, false, false);
        }
    }
}
