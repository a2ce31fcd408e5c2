package dev.holdfast.api.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.api.json.Upcasters;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.host.file.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** An event exactly as the log stores it: everything that its hash covers, and the hash. */
@SuppressWarnings("ArrayRecordComponent") // These are the stored bytes, and entries are never compared.
public record LogEntry(
        long position,
        String id,
        String aggregateType,
        String aggregateId,
        long sequence,
        Instant time,
        String type,
        String revision,
        byte[] payload,
        byte[] metadata,
        byte[] hash) {

    /** SHA-256 over the previous hash and this event's fields, each preceded by its length as four big-endian bytes. */
    public byte[] chain(byte[] previous, long at) {
        MessageDigest digest = Sha256.digest();
        feed(digest, previous);
        for (Object field :
                List.of(at, id, aggregateType, aggregateId, sequence, time.toEpochMilli(), type, revision)) {
            feed(digest, field.toString().getBytes(UTF_8));
        }
        feed(digest, payload);
        feed(digest, metadata);
        return digest.digest();
    }

    /** The type as the API and Kafka give it. */
    public String publicType() {
        return EventTypes.publicName(type, Integer.parseInt(revision));
    }

    public Logged decode() {
        Class<? extends Event> eventClass =
                requireNonNull(EventTypes.all().get(type), () -> "Event " + id + " has the unknown type " + type);
        Map<String, String> entries = new HashMap<>();
        Json.read(metadata, JsonNode.class)
                .properties()
                .forEach(entry -> entries.put(entry.getKey(), entry.getValue().asText()));
        AggregateType aggregate =
                AggregateType.valueOf(aggregateType.toUpperCase(Locale.ROOT).replace('-', '_'));
        return new Logged(
                position,
                time,
                aggregate,
                aggregateId,
                sequence,
                EventMetadata.read(Upcasters.RELEASED.read(eventClass, Integer.parseInt(revision), payload), entries));
    }

    private static void feed(MessageDigest digest, byte[] field) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(field.length).array());
        digest.update(field);
    }
}
