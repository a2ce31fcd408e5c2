package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;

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
    public static final String COLUMNS =
            "global_index, position, id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata, coalesce(hash, '')";

    public static StoredEvent read(ResultSet row) throws SQLException {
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

    /** A new event, stamped with the time. */
    static StoredEvent of(AggregateType aggregate, String aggregateId, long sequence, Recorded recorded) {
        TypeName type = TypeNames.named(recorded.event().getClass());
        return new StoredEvent(
                0,
                0,
                recorded.id().value(),
                TypeNames.spell(aggregate),
                aggregateId,
                sequence,
                Instant.ofEpochMilli(System.currentTimeMillis()),
                type.value(),
                Integer.toString(type.revision()),
                Json.write(recorded.event()),
                Json.write(EventMetadata.of(recorded)),
                new byte[0]);
    }

    /** What an export holds of it. */
    public LogEntry entry() {
        return new LogEntry(
                position, id, aggregateType, aggregateId, sequence, time, type, revision, payload, metadata, hash);
    }

    /** With the next position, and its link in the chain. */
    StoredEvent following(long previous, byte[] previousHash) {
        return new StoredEvent(
                globalIndex,
                previous + 1,
                id,
                aggregateType,
                aggregateId,
                sequence,
                time,
                type,
                revision,
                payload,
                metadata,
                entry().chain(previousHash, previous + 1));
    }

    public String publicType() {
        return entry().publicType();
    }

    public Logged decode() {
        return entry().decode();
    }
}
