package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;

/** Makes and reads the rows of the log. A row's position is 0 and its hash empty until it has been sequenced. */
public final class EventRows {
    public static final String COLUMNS =
            "position, id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata, coalesce(hash, '')";

    private EventRows() {}

    public static LogEntry read(ResultSet row) throws SQLException {
        return new LogEntry(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getLong(5),
                row.getObject(6, OffsetDateTime.class).toInstant(),
                row.getString(7),
                row.getString(8),
                row.getBytes(9),
                row.getBytes(10),
                row.getBytes(11));
    }

    /** A new event, stamped with the time. */
    public static LogEntry of(AggregateType aggregate, String aggregateId, long sequence, Recorded recorded) {
        TypeName type = TypeNames.named(recorded.event().getClass());
        return new LogEntry(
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

    /** The row with the position after {@code previous}, and its link in the chain. */
    public static LogEntry chained(LogEntry row, long previous, byte[] previousHash) {
        return new LogEntry(
                previous + 1,
                row.id(),
                row.aggregateType(),
                row.aggregateId(),
                row.sequence(),
                row.time(),
                row.type(),
                row.revision(),
                row.payload(),
                row.metadata(),
                row.chain(previousHash, previous + 1));
    }
}
