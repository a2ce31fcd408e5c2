package system.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Server;

/** Reads topics with {@code kcat}, which shares no code with Kafka's Java client. */
public record Kcat(Sandbox sandbox, List<String> connection) {
    /** {@code value} is a JSON null for a tombstone. */
    public record Message(int partition, String key, JsonNode value) {}

    public static Kcat of(Cluster cluster) {
        return new Kcat(cluster.sandbox(), List.of("-b", cluster.kafkaAddress()));
    }

    /** Nothing, while the topic or the broker is not there. */
    public List<Message> read(String topic) {
        Program kcat = start("-C", "-e", "-q", "-J", "-X", "fetch.wait.max.ms=10", "-t", topic);
        kcat.awaitExit();
        return kcat.printed()
                .lines()
                .map(Kcat::json)
                .map(record -> new Message(
                        record.get("partition").asInt(),
                        record.get("key").asText(),
                        json(record.get("payload").asText())))
                .toList();
    }

    /** What is left of {@code holdfast.state} once it has been compacted. */
    public Map<String, JsonNode> state() {
        Map<String, JsonNode> state = new TreeMap<>();
        read("holdfast.state")
                .forEach(message -> state.compute(
                        message.key(), (key, older) -> message.value().isNull() ? null : message.value()));
        return state;
    }

    /** Waits until the topic has all that the server's log has now, and returns the topic's records. */
    public List<Message> awaitAll(Server server) {
        List<String> ids = server.api().events(null).stream()
                .map(event -> event.id().value())
                .toList();
        return Await.until(
                "every event to be on the topic",
                () -> read("holdfast.events"),
                all -> all.stream()
                        .map(message -> message.value().path("id").asText())
                        .collect(Collectors.toSet())
                        .containsAll(ids));
    }

    public Program start(String... arguments) {
        return sandbox.start(Stream.of(List.of("kcat"), connection, List.of(arguments))
                .flatMap(List::stream)
                .toList());
    }

    private static JsonNode json(String text) {
        return Json.read(text.getBytes(UTF_8), JsonNode.class);
    }
}
