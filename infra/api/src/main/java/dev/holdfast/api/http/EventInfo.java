package dev.holdfast.api.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Actor;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An event of the audit trail. {@code subject} is the volume's or node's name, and {@code hash} the log's hash chain up to here. */
public record EventInfo(
        long position,
        EventId id,
        String type,
        AggregateType aggregateType,
        String aggregateId,
        long sequence,
        @Nullable String subject,
        Instant time,
        Actor actor,
        Actor initiatedBy,
        @Nullable OperationId operationId,
        @Nullable EventId causedBy,
        String hash,
        JsonNode data) {
    public static EventInfo of(LogEntry entry) {
        Logged logged = entry.decode();
        Recorded recorded = logged.recorded();
        Origin origin = recorded.origin();
        return new EventInfo(
                logged.position(),
                recorded.id(),
                entry.publicType(),
                logged.aggregateType(),
                logged.aggregateId(),
                logged.sequence(),
                recorded.subject(),
                logged.time(),
                origin.actor(),
                origin.initiatedBy(),
                origin.operationId(),
                origin.causedBy(),
                HexFormat.of().formatHex(entry.hash()),
                Json.read(entry.payload(), JsonNode.class));
    }
}
