package system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static system.api.Api.SMALL;
import static system.api.Api.assertHas;
import static system.api.Api.each;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.LongRun;
import system.harness.SharedCluster;
import system.harness.Together;

/** The audit trail, the stored rows and the Kafka topic tell one story, as docs/reference/events.md describes it. */
@LongRun
final class EventLogIT {
    private static final int WRITERS = 8;

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(2).withKafka());

    private final Cluster cluster = SHARED.get();
    private final Api api = Api.of(cluster);

    @Test
    void aReaderThatFollowsConcurrentWritersMissesNothing() {
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<List<JsonNode>> followed = CompletableFuture.supplyAsync(() -> follow(writing));
        try {
            Together.run(WRITERS, number -> {
                String volume = "/v1/volumes/busy-" + number;
                api.succeed("PUT", volume, SMALL);
                for (int round = 0; round < 10; round++) {
                    api.begin("PATCH", volume, "{'labels': {'round': '%d'}}".formatted(round));
                    assertThat(api.get(volume).at("/labels/round")).isEqualTo(Integer.toString(round));
                }
                return api.succeed("DELETE", volume, "");
            });
        } finally {
            writing.set(false);
        }

        List<JsonNode> events = followed.join();
        assertThat(each(events, "/position"))
                .isEqualTo(count(1, cluster.server().database().eventCount()));
        assertThat(events).isEqualTo(trail());
        assertInOrderPerAggregate(events, "/aggregateId", "/sequence");
    }

    @Test
    void eachEventSaysWhoActedForWhomAndWhatCausedIt() {
        String create =
                api.succeed("PUT", "/v1/volumes/traced", SMALL).get("id").asText();

        List<JsonNode> events = api.all("/v1/events?operation=" + create);
        assertThat(each(events, "/operationId")).containsOnly(create);
        assertThat(each(events, "/initiatedBy")).containsOnly("admin");
        assertThat(each(events, "/actor")).containsOnly("admin", "holdfast", "node:node-1");
        assertHas(events.get(0), """
                {'type': 'dev.holdfast.operation.started.v1', 'aggregateType': 'volume', 'sequence': 0,
                 'subject': 'traced', 'causedBy': null}""");
        for (int i = 1; i < events.size(); i++) {
            assertThat(events.get(i).get("causedBy").asText()).isIn(each(events.subList(0, i), "/id"));
        }
        assertHas(only(events, "volume.health-changed").get("data"), "{'from': 'unknown', 'to': 'healthy'}");
        assertHas(only(events, "operation.ended").get("data"), "{'kind': 'create', 'state': 'succeeded'}");
    }

    @Test
    void theHashChainFollowsFromTheStoredRows() throws Exception {
        api.with("Holdfast-Reason", "UTF-8''%E2%82%AC").succeed("PUT", "/v1/volumes/hashed", SMALL);
        List<JsonNode> trail = trail();

        List<String> hashes = new ArrayList<>();
        try (Connection connection = cluster.server().database().connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("""
                        select position, id, aggregate_type, aggregate_id, sequence,
                            (extract(epoch from time) * 1000)::bigint, type, revision, payload, metadata
                        from events order by position""")) {
            byte[] hash = {};
            while (row.next()) {
                List<byte[]> fields = new ArrayList<>(List.of(hash));
                for (int column = 1; column <= 8; column++) {
                    fields.add(row.getString(column).getBytes(UTF_8));
                }
                fields.addAll(List.of(row.getBytes("payload"), row.getBytes("metadata")));
                hash = sha256(fields);
                hashes.add(HexFormat.of().formatHex(hash));
            }
        }
        assertThat(hashes).isEqualTo(each(trail, "/hash"));
    }

    @Test
    void kcatReadsTheSameEventsAsCloudEventsInOrderPerAggregate() {
        cluster.server().awaitReady();
        api.succeed("PUT", "/v1/volumes/published", "{'size': '1Mi', 'replicaCount': 2, 'labels': {'a': 'größe'}}");
        api.succeed("POST", "/v1/volumes/published/attach", "{'node': 'node-1'}");
        api.succeed("POST", "/v1/volumes/published/detach", "");
        List<JsonNode> trail = trail();
        String source = "/clusters/" + trail.get(0).at("/data/clusterId").asText();

        List<JsonNode> published = Await.until("Kafka to catch up", this::readTopic, all -> all.size() >= trail.size());

        assertThat(published)
                .containsExactlyInAnyOrderElementsOf(
                        trail.stream().map(event -> asCloudEvent(event, source)).toList());
        assertInOrderPerAggregate(published, "/aggregateid", "/aggregateseq");
    }

    /** Without the repeats that a consumer has to expect. */
    private List<JsonNode> readTopic() {
        String records = cluster.sandbox()
                .run(
                        "kcat",
                        "-C",
                        "-b",
                        cluster.server().kafkaAddress(),
                        "-t",
                        "holdfast.events",
                        "-e",
                        "-q",
                        "-f",
                        "%k\\t%h\\t%s\\n");
        return records.lines()
                .map(line -> {
                    String[] parts = line.split("\t", 3);
                    JsonNode event = Json.read(parts[2].getBytes(UTF_8), JsonNode.class);
                    assertThat(parts[0])
                            .as("the key")
                            .isEqualTo(event.get("aggregateid").asText());
                    assertThat(parts[1]).startsWith("content-type=application/cloudevents+json");
                    return event;
                })
                .distinct()
                .toList();
    }

    private static JsonNode asCloudEvent(JsonNode event, String source) {
        ObjectNode expected = Json.MAPPER
                .createObjectNode()
                .put("specversion", "1.0")
                .put("source", source)
                .put("datacontenttype", "application/json")
                .put("generation", 1)
                .set("aggregateseq", event.get("sequence"));
        Stream.of(
                        "id",
                        "type",
                        "time",
                        "subject",
                        "data",
                        "position",
                        "aggregateType",
                        "aggregateId",
                        "actor",
                        "initiatedBy",
                        "operationId",
                        "causedBy")
                .filter(event::hasNonNull)
                .forEach(field -> expected.set(field.toLowerCase(Locale.ROOT), event.get(field)));
        return expected;
    }

    private List<JsonNode> follow(AtomicBoolean writing) {
        List<JsonNode> events = new ArrayList<>();
        boolean more = true;
        while (more) {
            boolean wasWriting = writing.get();
            long after = events.isEmpty()
                    ? 0
                    : events.get(events.size() - 1).get("position").asLong();
            more = events.addAll(Api.items(api.read("/v1/events?after=" + after).get("items"))) || wasWriting;
        }
        return events;
    }

    private List<JsonNode> trail() {
        return api.all("/v1/events?limit=1000");
    }

    private static JsonNode only(List<JsonNode> events, String type) {
        List<JsonNode> found = events.stream()
                .filter(event -> event.get("type").asText().equals("dev.holdfast." + type + ".v1"))
                .toList();
        assertThat(found).as(type).hasSize(1);
        return found.get(0);
    }

    private static void assertInOrderPerAggregate(List<JsonNode> events, String aggregate, String sequence) {
        assertThat(events.stream()
                        .collect(Collectors.groupingBy(
                                event -> event.at(aggregate).asText())))
                .isNotEmpty()
                .allSatisfy((id, own) -> assertThat(each(own, sequence)).as(id).isEqualTo(count(0, own.size() - 1)));
    }

    private static List<String> count(long first, long last) {
        return LongStream.rangeClosed(first, last).mapToObj(Long::toString).toList();
    }

    private static byte[] sha256(List<byte[]> fields) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (byte[] field : fields) {
            out.writeInt(field.length);
            out.write(field);
        }
        return MessageDigest.getInstance("SHA-256").digest(bytes.toByteArray());
    }
}
