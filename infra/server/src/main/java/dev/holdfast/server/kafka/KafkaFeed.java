package dev.holdfast.server.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.server.boot.Launch;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.log.StoredEvent;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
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
    private static final String TOPIC = "holdfast.events";
    private static final int PATIENCE_MILLIS = 8_000;

    private final Launch launch;
    private final EventLog log;
    private volatile @Nullable Connected connected;

    private record Connected(Producer<byte[], byte[]> producer, ClusterId cluster) {}

    KafkaFeed(Launch launch, EventLog log) {
        this.launch = launch;
        this.log = log;
    }

    @EventHandler
    void on(Event event, MetaData metadata) {
        Connected kafka = connect();
        StoredEvent stored = PositionedMessage.stored(metadata);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                TOPIC,
                stored.aggregateId().getBytes(UTF_8),
                CloudEvents.of(
                        kafka.cluster(),
                        stored,
                        PositionedMessage.logged(metadata).recorded()));
        record.headers().add("content-type", CloudEvents.CONTENT_TYPE.getBytes(UTF_8));
        Future<?> sent = kafka.producer().send(record);
        if (sent.isDone()) {
            // It may have failed before it was queued, and the events after it must not overtake it.
            await(sent);
        } else {
            CurrentUnitOfWork.get().onPrepareCommit(unit -> await(sent));
        }
    }

    /** An external Kafka is never waited for. The embedded one is ready once it has the topic. */
    public boolean isReady() {
        if (!launch.embeddedKafka()) {
            return true;
        }
        try {
            return launch.kafkaStarted().isDone() && connect() != null;
        } catch (RuntimeException e) {
            return false;
        }
    }

    public synchronized void close() {
        Connected kafka = connected;
        connected = null;
        if (kafka != null) {
            kafka.producer().close(Duration.ZERO);
        }
    }

    private synchronized Connected connect() {
        Connected kafka = connected;
        if (kafka == null) {
            createTopic();
            ClusterId cluster =
                    ((ClusterFounded) log.after(0, 1).get(0).decode().event()).clusterId();
            Map<String, Object> settings = new HashMap<>(common());
            settings.putAll(Map.of(
                    "acks",
                    "all",
                    "enable.idempotence",
                    true,
                    "max.block.ms",
                    PATIENCE_MILLIS,
                    "delivery.timeout.ms",
                    PATIENCE_MILLIS,
                    "buffer.memory",
                    8L << 20));
            kafka = new Connected(
                    new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()), cluster);
            connected = kafka;
        }
        return kafka;
    }

    private void createTopic() {
        NewTopic topic = new NewTopic(TOPIC, Optional.of(launch.kafkaPartitions()), Optional.empty())
                .configs(Map.of("retention.ms", "-1"));
        Map<String, Object> settings = new HashMap<>(common());
        settings.put("default.api.timeout.ms", PATIENCE_MILLIS);
        try (Admin admin = Admin.create(settings)) {
            if (!admin.listTopics().names().get().contains(TOPIC)) {
                admin.createTopics(List.of(topic)).all().get();
            }
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw unavailable(e);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unavailable(e);
        }
    }

    private Map<String, Object> common() {
        return Map.of(
                "bootstrap.servers",
                launch.kafkaBootstrap(),
                "client.id",
                "holdfast-" + launch.serverId(),
                "request.timeout.ms",
                PATIENCE_MILLIS / 2,
                "enable.metrics.push",
                false);
    }

    private void await(Future<?> sent) {
        try {
            sent.get();
        } catch (ExecutionException e) {
            // Dropping what is still queued keeps each aggregate's events in order when the batch is sent again.
            close();
            throw unavailable(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unavailable(e);
        }
    }

    private IllegalStateException unavailable(Exception cause) {
        return new IllegalStateException("Kafka at " + launch.kafkaBootstrap() + " is unavailable", cause);
    }
}
