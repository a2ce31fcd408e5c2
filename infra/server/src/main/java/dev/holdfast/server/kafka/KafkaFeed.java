package dev.holdfast.server.kafka;

import dev.holdfast.commands.id.EventId;
import dev.holdfast.server.axon.Batch;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.recovery.Lineage;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.EventMessageHandler;
import org.axonframework.messaging.MetaData;
import org.jspecify.annotations.Nullable;

/**
 * Publishes every event to {@code holdfast.events}, at least once. A batch's token is committed only after the broker
 * has acknowledged all of it, so an outage delays the feed, loses nothing, and holds up no command.
 */
@Singleton
public final class KafkaFeed implements EventMessageHandler {
    private final Broker broker;
    private final EventLog log;
    private final Lineage lineage;
    private volatile @Nullable Producer<byte[], byte[]> producer;

    KafkaFeed(Broker broker, EventLog log, Lineage lineage) {
        this.lineage = lineage;
        this.broker = broker;
        this.log = log;
    }

    @Override
    public Object handle(EventMessage<?> message) {
        Batch.beforeCommit("events", message.getMetaData(), this::publish);
        return true;
    }

    private void publish(List<MetaData> events) {
        Producer<byte[], byte[]> open = connect();
        CloudEvents records = records();
        try {
            Broker.sendAll(
                    open,
                    events.stream()
                            .map(event -> records.event(
                                    Topics.EVENTS,
                                    null,
                                    PositionedMessage.stored(event),
                                    PositionedMessage.logged(event).recorded()))
                            .toList());
        } catch (KafkaException e) {
            // Dropping what is still queued keeps each aggregate's events in order when the batch is sent again.
            close();
            throw new IllegalStateException(broker.settings() + " is unavailable", e);
        }
    }

    /** An external Kafka is never waited for. The embedded one is ready once it has the topics. */
    public boolean isReady() {
        try {
            return !broker.settings().embedded() || (broker.mayBeUp() && connect() != null);
        } catch (RuntimeException e) {
            return false;
        }
    }

    public synchronized void close() {
        Producer<byte[], byte[]> open = producer;
        producer = null;
        if (open != null) {
            open.close(Duration.ZERO);
        }
    }

    /** How this cluster's records are made. */
    CloudEvents records() {
        return new CloudEvents(lineage.cluster().orElseThrow(), lineage.generation());
    }

    /** Throws unless the log may be published. */
    synchronized Producer<byte[], byte[]> connect() {
        Producer<byte[], byte[]> open = producer;
        if (open == null) {
            broker.createIfMissing(Topics.events(broker.settings()));
            if (broker.settings().embedded()) {
                broker.createIfMissing(Topics.state(broker.settings()));
            }
            compareWithLog();
            open = broker.producer();
            producer = open;
        }
        if (lineage.isHeld()) {
            throw new HeldException();
        }
        return open;
    }

    /** An event on the topic that the log lacks shows a restore, even one that no node would notice. */
    private void compareWithLog() {
        CloudEvents records = records();
        try {
            broker.lastRecords(Topics.EVENTS).values().stream()
                    .flatMap(record -> records.own(record).stream())
                    .filter(event -> event.path("generation").asInt() >= records.generation()
                            && !log.holds(
                                    event.path("position").asLong(),
                                    new EventId(event.path("id").asText())))
                    // On another thread, because this one's transaction is about to be rolled back.
                    .forEach(event -> CompletableFuture.runAsync(() -> lineage.hold(
                                    Topics.EVENTS + " has events that the log lacks.",
                                    event.path("generation").asInt()))
                            .join());
        } catch (org.apache.kafka.common.errors.AuthorizationException e) {
            // The right to write is all that the events need.
        }
    }

    /** Axon logs it at each retry, so it has no stack trace. */
    private static final class HeldException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        HeldException() {
            super("Nothing is published until the pending recovery has been confirmed.", null, false, false);
        }
    }
}
