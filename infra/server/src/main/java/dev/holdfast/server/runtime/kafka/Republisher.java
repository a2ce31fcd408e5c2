package dev.holdfast.server.runtime.kafka;

import dev.holdfast.api.feed.Republished;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.Sequencer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Copies the log to another topic, a slice at a time. The topic itself says how far it has come, so a call that is
 * repeated, or follows one that was cut short, sends nothing twice.
 */
@Singleton
public record Republisher(KafkaClients clients, FeedConnection feed, EventLog log, Sequencer sequencer) {
    private static final int PAGE = 1_000;
    private static final int PAGES_PER_CALL = 20;
    private static final int MAX_PARTITIONS = 1_000;
    private static final Pattern TOPIC = Pattern.compile("(?!__|\\.{1,2}$)[A-Za-z0-9._-]{1,249}");

    public synchronized Republished republish(String topic, @Nullable Integer partitions, long after) {
        int count = Objects.requireNonNullElse(partitions, clients.settings().partitions());
        check(topic, count, after);
        try {
            requireKeeping(Topics.history(clients.settings(), topic, count, 0));
            Producer<byte[], byte[]> producer = clients.producer();
            try {
                return copy(producer, topic, after);
            } finally {
                producer.close(Duration.ZERO);
            }
        } catch (KafkaException e) {
            throw clients.refusal(e, "Repeat the request when that is mended. It goes on where it stopped.");
        }
    }

    private void requireKeeping(NewTopic wanted) {
        try (Admin admin = clients.admin()) {
            List<String> faults = TopicSetup.settle(admin, wanted)
                    .map(TopicSetup.Found::faults)
                    .orElse(List.of());
            if (!faults.isEmpty()) {
                throw inUse("The topic " + wanted.name() + " has " + String.join(", ", faults) + ".");
            }
        }
    }

    private Republished copy(Producer<byte[], byte[]> producer, String topic, long after) {
        CloudEvents records = feed.records();
        int partitions = producer.partitionsFor(topic).size();
        Map<Integer, Long> reached = reached(topic, records);
        long head = sequencer.catchUp();
        // A caller's claim counts only as far as the topic bears it out.
        long position =
                Math.min(after, reached.values().stream().max(Long::compare).orElse(0L));
        int sent = 0;
        for (int page = 0; page < PAGES_PER_CALL && position < head; page++) {
            List<ProducerRecord<byte[], byte[]>> lacking = new ArrayList<>();
            for (LogEntry event : log.after(position, PAGE)) {
                int partition = Topics.partitionOf(event.aggregateId(), partitions);
                if (event.position() > reached.getOrDefault(partition, 0L)) {
                    lacking.add(records.event(
                            topic, partition, event, event.decode().recorded()));
                }
                position = event.position();
            }
            KafkaClients.sendAll(producer, lacking);
            sent += lacking.size();
        }
        return new Republished(topic, sent, position, Math.max(head, position));
    }

    /** The last position on each partition. */
    private Map<Integer, Long> reached(String topic, CloudEvents records) {
        Map<Integer, Long> reached = new HashMap<>();
        clients.lastRecords(topic)
                .forEach((partition, record) -> reached.put(
                        partition,
                        records.own(record)
                                .filter(event -> CloudEvents.isIn(log, event))
                                .map(event -> event.path("position").asLong())
                                .orElseThrow(() ->
                                        inUse("The topic " + topic + " has records that are not from this log."))));
        return reached;
    }

    private static void check(String topic, int partitions, long after) {
        if (!TOPIC.matcher(topic).matches()) {
            throw invalid(
                    Refusal.quote(topic) + " is not a name for a topic.",
                    "Use 1 to 249 letters, digits and '._-', without '__' at the start.");
        } else if (topic.equals(Topics.EVENTS) || topic.equals(Topics.STATE)) {
            throw inUse("Holdfast itself publishes to " + topic + ".");
        } else if (partitions < 1 || partitions > MAX_PARTITIONS) {
            throw invalid("partitions cannot be " + partitions + ".", "Choose 1 to " + MAX_PARTITIONS + ".");
        } else if (after < 0) {
            throw invalid("after cannot be " + after + ".", "Pass the position of the answer before, or leave it out.");
        }
    }

    private static RefusedException invalid(String detail, String hint) {
        return RefusalCode.INVALID_VALUE.exception(detail, hint);
    }

    private static RefusedException inUse(String detail) {
        return RefusalCode.TOPIC_IN_USE.exception(detail, "Name a new topic.");
    }
}
