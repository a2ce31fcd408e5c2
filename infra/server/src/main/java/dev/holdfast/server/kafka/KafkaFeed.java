package dev.holdfast.server.kafka;

import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.PositionedMessage;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.messaging.MetaData;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;
import org.jspecify.annotations.Nullable;

/**
 * Publishes every event to {@code holdfast.events}, at least once. A batch's token is committed only after the broker
 * has acknowledged all of it, so an outage delays the feed, loses nothing, and holds up no command.
 */
@Singleton
public final class KafkaFeed {
    private final Broker broker;
    private final EventLog log;
    private volatile @Nullable Producer<byte[], byte[]> producer;
    private volatile @Nullable ClusterId cluster;

    KafkaFeed(Broker broker, EventLog log) {
        this.broker = broker;
        this.log = log;
    }

    @EventHandler
    void on(Event event, MetaData metadata) {
        Future<?> sent = connect()
                .send(records()
                        .event(
                                Topics.EVENTS,
                                null,
                                PositionedMessage.stored(metadata),
                                PositionedMessage.logged(metadata).recorded()));
        if (sent.isDone()) {
            // It may have failed before it was queued, and the events after it must not overtake it.
            await(sent);
        } else {
            CurrentUnitOfWork.get().onPrepareCommit(unit -> await(sent));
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
        ClusterId known = cluster;
        if (known == null) {
            known = ((ClusterFounded) log.after(0, 1).get(0).decode().event()).clusterId();
            cluster = known;
        }
        return new CloudEvents(known, 1);
    }

    private synchronized Producer<byte[], byte[]> connect() {
        Producer<byte[], byte[]> open = producer;
        if (open == null) {
            broker.createIfMissing(Topics.events(broker.settings()));
            if (broker.settings().embedded()) {
                broker.createIfMissing(Topics.state(broker.settings()));
            }
            open = broker.producer();
            producer = open;
        }
        return open;
    }

    private void await(Future<?> sent) {
        try {
            Broker.await(sent);
        } catch (KafkaException e) {
            // Dropping what is still queued keeps each aggregate's events in order when the batch is sent again.
            close();
            throw new IllegalStateException(broker.settings() + " is unavailable", e);
        }
    }
}
