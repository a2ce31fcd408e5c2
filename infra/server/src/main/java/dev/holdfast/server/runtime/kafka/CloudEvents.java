package dev.holdfast.server.runtime.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.log.EventLog;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Kafka records that are CloudEvents 1.0 in structured JSON mode, from one cluster in one generation. */
record CloudEvents(ClusterId cluster, int generation) {
    /** With these two headers, the stored row can be made again from the record, byte for byte. */
    static final String METADATA_HEADER = "holdfast-metadata";

    static final String HASH_HEADER = "holdfast-hash";

    private static final String CONTENT_TYPE = "application/cloudevents+json; charset=UTF-8";

    /** Its {@code data} is the stored payload. */
    ProducerRecord<byte[], byte[]> event(
            String topic, @Nullable Integer partition, LogEntry stored, Recorded recorded) {
        Origin origin = recorded.origin();
        ObjectNode event = envelope(stored.id(), stored.publicType(), stored.time(), recorded.subject())
                .put("aggregatetype", stored.aggregateType())
                .put("aggregateid", stored.aggregateId())
                .put("aggregateseq", stored.sequence())
                .put("position", stored.position())
                .put("generation", generation)
                .put("actor", origin.actor().value())
                .put("initiatedby", origin.initiatedBy().value());
        Optional.ofNullable(origin.operationId()).ifPresent(id -> event.put("operationid", id.value()));
        Optional.ofNullable(origin.causedBy()).ifPresent(id -> event.put("causedby", id.value()));
        event.putRawValue("data", new RawValue(new String(stored.payload(), UTF_8)));
        ProducerRecord<byte[], byte[]> record = record(topic, partition, stored.aggregateId(), event);
        record.headers()
                .add(METADATA_HEADER, stored.metadata())
                .add(HASH_HEADER, HexFormat.of().formatHex(stored.hash()).getBytes(UTF_8));
        return record;
    }

    /** The reverse of {@link #event}, without a hash. */
    static LogEntry entry(JsonNode event, byte[] metadata) {
        String type = event.path("type").asText();
        int revision = type.lastIndexOf(".v");
        return new LogEntry(
                event.path("position").asLong(),
                event.path("id").asText(),
                event.path("aggregatetype").asText(),
                event.path("aggregateid").asText(),
                event.path("aggregateseq").asLong(),
                Instant.parse(event.path("time").asText()),
                type.substring("dev.holdfast.".length(), revision),
                type.substring(revision + 2),
                Json.write(event.path("data")),
                metadata,
                new byte[0]);
    }

    /** The state holds every event up to {@code position}, and may hold later ones. */
    ProducerRecord<byte[], byte[]> state(StateEntry status, long position, Instant now) {
        TypeName type = TypeNames.named(status.data().getClass());
        ObjectNode event = envelope(
                        status.id() + "-" + generation + "-" + position,
                        EventTypes.publicName(type.value(), type.revision()),
                        now,
                        status.name())
                .put("aggregatetype", TypeNames.spell(status.type()))
                .put("aggregateid", status.id())
                .put("position", position)
                .put("generation", generation);
        event.putPOJO("data", status.data());
        return record(Topics.STATE, null, status.id(), event);
    }

    static ProducerRecord<byte[], byte[]> tombstone(String id) {
        return new ProducerRecord<>(Topics.STATE, id.getBytes(UTF_8), null);
    }

    /** Empty for a tombstone, and for whatever another cluster or program has put on the topic. */
    Optional<JsonNode> own(ConsumerRecord<byte[], byte[]> record) {
        try {
            return Optional.ofNullable(record.value() == null ? null : Json.MAPPER.readTree(record.value()))
                    .filter(event -> event.path("source").asText().equals(source()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Whether the log has the event of a record that {@link #own} has read. */
    static boolean isIn(EventLog log, JsonNode event) {
        return log.holds(
                event.path("position").asLong(), new EventId(event.path("id").asText()));
    }

    private String source() {
        return "/clusters/" + cluster;
    }

    private ObjectNode envelope(String id, String type, Instant time, @Nullable String subject) {
        ObjectNode event = Json.MAPPER
                .createObjectNode()
                .put("specversion", "1.0")
                .put("id", id)
                .put("source", source())
                .put("type", type)
                .put("time", time.toString())
                .put("datacontenttype", "application/json");
        return subject == null ? event : event.put("subject", subject);
    }

    private static ProducerRecord<byte[], byte[]> record(
            String topic, @Nullable Integer partition, String key, JsonNode event) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, key.getBytes(UTF_8), Json.write(event));
        record.headers().add("content-type", CONTENT_TYPE.getBytes(UTF_8));
        return record;
    }
}
