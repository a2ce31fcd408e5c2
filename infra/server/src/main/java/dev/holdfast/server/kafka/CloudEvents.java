package dev.holdfast.server.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.server.log.StoredEvent;
import java.util.Optional;

/** An event as a CloudEvent 1.0 in structured JSON mode. Its {@code data} is the stored payload. */
final class CloudEvents {
    static final String CONTENT_TYPE = "application/cloudevents+json; charset=UTF-8";

    /** Counts restores from backup, after which positions repeat. This release has no restore. */
    private static final int GENERATION = 1;

    private CloudEvents() {}

    static byte[] of(ClusterId cluster, StoredEvent stored, Recorded recorded) {
        Origin origin = recorded.origin();
        ObjectNode event = Json.MAPPER
                .createObjectNode()
                .put("specversion", "1.0")
                .put("id", stored.id())
                .put("source", "/clusters/" + cluster)
                .put("type", stored.publicType())
                .put("time", stored.time().toString())
                .put("datacontenttype", "application/json");
        Optional.ofNullable(recorded.subject()).ifPresent(subject -> event.put("subject", subject));
        event.put("aggregatetype", stored.aggregateType())
                .put("aggregateid", stored.aggregateId())
                .put("aggregateseq", stored.sequence())
                .put("position", stored.position())
                .put("generation", GENERATION)
                .put("actor", origin.actor().value())
                .put("initiatedby", origin.initiatedBy().value());
        Optional.ofNullable(origin.operationId()).ifPresent(id -> event.put("operationid", id.value()));
        Optional.ofNullable(origin.causedBy()).ifPresent(id -> event.put("causedby", id.value()));
        event.set("data", Json.read(stored.payload(), JsonNode.class));
        return Json.write(event);
    }
}
