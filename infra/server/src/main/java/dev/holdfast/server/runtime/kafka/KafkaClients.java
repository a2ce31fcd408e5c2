package dev.holdfast.server.runtime.kafka;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.server.runtime.broker.EmbeddedKafka;
import dev.holdfast.server.settings.KafkaSettings;
import dev.holdfast.server.settings.LaunchSettings;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's clients, with the operator's connection settings. Each call gives up after seconds, with a {@link KafkaException}. */
@Singleton
record KafkaClients(LaunchSettings launch, Optional<EmbeddedKafka> embedded) {
    private static final int PATIENCE_MILLIS = 8_000;
    private static final Duration START_PATIENCE = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(100);

    KafkaSettings settings() {
        return launch.kafka();
    }

    /** False while the embedded broker is down. An external one may be there or not. */
    boolean mayBeUp() {
        return embedded.map(EmbeddedKafka::isUp).orElse(true);
    }

    void awaitStart() {
        embedded.ifPresent(broker -> broker.awaitFirstStart(START_PATIENCE));
    }

    RefusedException refusal(KafkaException failure, String hint) {
        return RefusalCode.KAFKA_FAILED.exception(
                settings() + " failed with " + Refusal.quote(describe(failure)) + ".", hint);
    }

    static String describe(KafkaException failure) {
        return failure.getClass().getSimpleName().replace("Exception", "") + ": " + failure.getMessage();
    }

    Producer<byte[], byte[]> producer() {
        Map<String, Object> settings = withSerializers(common());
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
        // Whoever sends flushes at the end, so waiting costs no time, and the broker syncs once for many records.
        settings.putIfAbsent("linger.ms", 100);
        settings.putIfAbsent("batch.size", 64 << 10);
        return new KafkaProducer<>(settings);
    }

    Admin admin() {
        return Admin.create(reading());
    }

    boolean has(String topic) {
        try (Admin admin = admin()) {
            return await(admin.listTopics().names()).contains(topic);
        }
    }

    /** Every record that the topic has now, in order per partition. */
    void readAll(String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        read(topic, Long.MAX_VALUE, each);
    }

    /** The last record of each partition that has one, by partition. */
    Map<Integer, ConsumerRecord<byte[], byte[]>> lastRecords(String topic) {
        Map<Integer, ConsumerRecord<byte[], byte[]>> last = new TreeMap<>();
        read(topic, 1, record -> last.put(record.partition(), record));
        return last;
    }

    /** Returns once the broker has acknowledged them all. */
    static void sendAll(Producer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records) {
        sendAll(producer, records, (stored, failure) -> {});
    }

    static void sendAll(
            Producer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records, Callback each) {
        List<Future<?>> sent = new ArrayList<>();
        for (ProducerRecord<byte[], byte[]> record : records) {
            Future<?> answer = producer.send(record, each);
            sent.add(answer);
            if (answer.isDone()) {
                // It may have failed before it was queued, and the records after it must not overtake it.
                await(answer);
            }
        }
        producer.flush();
        sent.forEach(KafkaClients::await);
    }

    static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException kafka ? kafka : new KafkaException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KafkaException(e);
        }
    }

    static Map<String, Object> withSerializers(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of("key.serializer", ByteArraySerializer.class, "value.serializer", ByteArraySerializer.class));
        return all;
    }

    private void read(String topic, long perPartition, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        Map<String, Object> settings = reading();
        settings.putAll(Map.of(
                "allow.auto.create.topics",
                false,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50,
                "fetch.max.bytes",
                4 << 20));
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(partitions));
            consumer.beginningOffsets(partitions)
                    .forEach((partition, first) -> consumer.seek(
                            partition, Math.max(first, ends.getOrDefault(partition, first) - perPartition)));
            long heardNanos = System.nanoTime();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    each.accept(record);
                    heardNanos = System.nanoTime();
                }
                if (System.nanoTime() - heardNanos
                        > Duration.ofMillis(PATIENCE_MILLIS).toNanos()) {
                    throw new TimeoutException("Reading " + topic + " timed out.");
                }
            }
        }
    }

    private Map<String, Object> reading() {
        Map<String, Object> settings = common();
        settings.put("default.api.timeout.ms", PATIENCE_MILLIS);
        return settings;
    }

    private Map<String, Object> common() {
        if (!mayBeUp()) {
            throw new KafkaException("The embedded broker is down.");
        }
        Map<String, Object> settings = new HashMap<>(settings().client());
        settings.putIfAbsent("client.id", "holdfast-" + launch.serverId());
        settings.putAll(Map.of(
                ClientFile.BOOTSTRAP,
                settings().bootstrap(),
                "request.timeout.ms",
                PATIENCE_MILLIS / 2,
                "enable.metrics.push",
                false,
                "metric.reporters",
                ""));
        return settings;
    }
}
