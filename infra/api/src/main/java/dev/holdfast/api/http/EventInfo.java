package dev.holdfast.api.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Actor;
import java.time.Instant;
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
        JsonNode data) {}
