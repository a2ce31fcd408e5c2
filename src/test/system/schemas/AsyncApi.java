package system.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import java.time.Instant;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The AsyncAPI document of the two topics, and the schemas of the CloudEvents around each type's data. */
final class AsyncApi {
    static final String EVENT_ENVELOPE = "event-envelope.json";
    static final String STATE_ENVELOPE = "state-envelope.json";

    private static final String FRAME = """
            {"asyncapi": "3.0.0",
             "info": {"title": "Holdfast", "version": "1",
                      "description": "CloudEvents 1.0 in structured JSON mode. Ignore types, fields and values that you do not know."},
             "defaultContentType": "application/cloudevents+json",
             "servers": {"local": {"host": "127.0.0.1:7492", "protocol": "kafka", "description": "The broker of holdfast up."}},
             "operations": {"publishEvent": {"action": "send", "channel": {"$ref": "#/channels/events"}},
                            "publishState": {"action": "send", "channel": {"$ref": "#/channels/state"}}},
             "channels": {
               "state": {"address": "holdfast.state",
                         "description": "The current state of each volume and node, keyed by its ID. A record without a value means that it is gone.",
                         "bindings": {"kafka": {"partitions": 1, "topicConfiguration": {"cleanup.policy": ["compact"], "delete.retention.ms": 604800000}}}},
               "events": {"address": "holdfast.events",
                          "description": "Every event, at least once, keyed by aggregate ID and in order per aggregate. Types named internal may change.",
                          "bindings": {"kafka": {"partitions": 6, "topicConfiguration": {"cleanup.policy": ["delete"], "retention.ms": -1}}}}}}""";

    record EventEnvelope(
            String specversion,
            String id,
            String source,
            String type,
            Instant time,
            String datacontenttype,
            String aggregatetype,
            String aggregateid,
            long aggregateseq,
            long position,
            int generation,
            String actor,
            String initiatedby,
            @Nullable String subject,
            @Nullable String operationid,
            @Nullable String causedby) {}

    record StateEnvelope(
            String specversion,
            String id,
            String source,
            String type,
            Instant time,
            String datacontenttype,
            String subject,
            String aggregatetype,
            String aggregateid,
            long position,
            int generation) {}

    private AsyncApi() {}

    static JsonNode document(Collection<String> events, Collection<String> states) {
        ObjectNode document = Json.read(FRAME.getBytes(UTF_8), ObjectNode.class);
        events.forEach(type -> describe(document.withObject("/channels/events/messages"), type, EVENT_ENVELOPE));
        states.forEach(type -> describe(document.withObject("/channels/state/messages"), type, STATE_ENVELOPE));
        return document;
    }

    static String fileOf(String type) {
        return "data/" + type + ".json";
    }

    private static void describe(ObjectNode messages, String type, String envelope) {
        ArrayNode parts = messages.putObject(type).putObject("payload").putArray("allOf");
        parts.addObject().put("$ref", envelope);
        ObjectNode own = parts.addObject();
        own.putArray("required").add("data");
        own.withObject("/properties/type").put("const", type);
        own.withObject("/properties/data").put("$ref", fileOf(type));
    }
}
