package dev.holdfast.server.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.server.support.Secrets;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A row of the log, as it is stored. {@code position} and {@code hash} are 0 and empty until it has been sequenced. */
@SuppressWarnings("ArrayRecordComponent") // These are the stored bytes, and rows are never compared.
public record StoredEvent(
        long globalIndex,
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
    static final String COLUMNS =
            "global_index, position, id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata, coalesce(hash, '')";

    static StoredEvent read(ResultSet row) throws SQLException {
        return new StoredEvent(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getLong(6),
                row.getObject(7, java.time.OffsetDateTime.class).toInstant(),
                row.getString(8),
                row.getString(9),
                row.getBytes(10),
                row.getBytes(11),
                row.getBytes(12));
    }

    /** SHA-256 over the previous hash and this event's fields, each preceded by its length as four big-endian bytes. */
    byte[] chain(byte[] previous, long at) {
        MessageDigest digest = Secrets.sha256();
        Stream<byte[]> texts = Stream.of(
                        at, id, aggregateType, aggregateId, sequence, time.toEpochMilli(), type, revision)
                .map(field -> field.toString().getBytes(UTF_8));
        Stream.of(Stream.of(previous), texts, Stream.of(payload, metadata))
                .flatMap(fields -> fields)
                .forEachOrdered(field -> {
                    digest.update(ByteBuffer.allocate(Integer.BYTES)
                            .putInt(field.length)
                            .array());
                    digest.update(field);
                });
        return digest.digest();
    }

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
                EventMetadata.read(Json.read(payload, eventClass), entries));
    }
}
