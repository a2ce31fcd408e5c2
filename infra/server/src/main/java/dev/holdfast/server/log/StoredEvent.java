package dev.holdfast.server.log;

import dev.holdfast.api.audit.LogEntry;
import dev.holdfast.commands.event.Logged;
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
