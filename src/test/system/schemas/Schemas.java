package system.schemas;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.summary.NodeSummary;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Generates {@code docs/schemas} from the code. What is there has been released, so a change that breaks it is not written. */
public final class Schemas {
    private static final String ASYNC_API = "asyncapi.json";
    private static final int LINE_LENGTH = 120;

    private Schemas() {}

    public static void main(String... args) throws IOException {
        Map<String, JsonNode> generated = generate();
        Map<String, JsonNode> released = released();
        List<String> breaks = breaks(released, generated);
        if (!breaks.isEmpty()) {
            breaks.forEach(System.err::println);
            System.err.println(
                    "Nothing was written: this would break consumers. Add a nullable field or a new type instead.");
            System.exit(1);
        }
        for (String file : released.keySet()) {
            Files.delete(directory().resolve(file));
        }
        Files.createDirectories(directory().resolve("data"));
        for (Map.Entry<String, JsonNode> file : generated.entrySet()) {
            Files.writeString(directory().resolve(file.getKey()), layOut(file.getValue(), "") + "\n");
        }
    }

    public static Path directory() {
        return Path.of(System.getProperty("holdfast.root", "../.."), "docs", "schemas")
                .toAbsolutePath()
                .normalize();
    }

    /** By file name. */
    static Map<String, JsonNode> generate() {
        Map<String, JsonNode> files = new TreeMap<>();
        List<String> events =
                EventTypes.all().values().stream().map(type -> add(files, type)).toList();
        List<String> states = Stream.of(NodeSummary.class, VolumeInfo.class)
                .map(type -> add(files, type))
                .toList();
        files.put(
                AsyncApi.EVENT_ENVELOPE,
                titled("A record of holdfast.events, without its data", AsyncApi.EventEnvelope.class));
        files.put(
                AsyncApi.STATE_ENVELOPE,
                titled("A record of holdfast.state, without its data", AsyncApi.StateEnvelope.class));
        files.put(ASYNC_API, AsyncApi.document(events, states));
        return files;
    }

    /** By file name. The AsyncAPI document may be unreadable after a merge, and is then simply out of date. */
    static Map<String, JsonNode> released() throws IOException {
        Map<String, JsonNode> files = new TreeMap<>();
        if (Files.isDirectory(directory())) {
            try (Stream<Path> paths = Files.walk(directory())) {
                for (Path path :
                        paths.filter(each -> each.toString().endsWith(".json")).toList()) {
                    String text = Files.readString(path);
                    boolean conflicted = path.endsWith(ASYNC_API) && text.contains("<<<<<<<");
                    files.put(directory().relativize(path).toString(), Json.MAPPER.readTree(conflicted ? "{}" : text));
                }
            }
        }
        return files;
    }

    static List<String> breaks(Map<String, JsonNode> released, Map<String, JsonNode> generated) {
        return released.entrySet().stream()
                .filter(file ->
                        !file.getKey().equals(ASYNC_API) && !file.getKey().contains(".internal."))
                .flatMap(file -> Compatibility.breaks(
                        file.getKey(),
                        file.getValue(),
                        generated.getOrDefault(file.getKey(), Json.MAPPER.missingNode()))
                        .stream())
                .toList();
    }

    private static String add(Map<String, JsonNode> files, Class<?> type) {
        String name = EventTypes.publicName(
                TypeNames.named(type).value(), TypeNames.named(type).revision());
        files.put(AsyncApi.fileOf(name), titled(name, type));
        return name;
    }

    private static JsonNode titled(String title, Class<?> type) {
        ObjectNode schema = Json.MAPPER
                .createObjectNode()
                .put("$schema", "http://json-schema.org/draft-07/schema#")
                .put("title", title);
        return schema.setAll(Shapes.of(type));
    }

    /** What fits on a line stays on one, so that a change is a short diff. */
    private static String layOut(JsonNode node, String indent) {
        String flat = node.toString();
        if (flat.length() + indent.length() <= LINE_LENGTH || node.isValueNode() || node.has("payload")) {
            return flat;
        }
        String inner = indent + "  ";
        Stream<String> parts = node.isArray()
                ? node.valueStream().map(item -> layOut(item, inner))
                : node.propertyStream().map(field -> '"' + field.getKey() + "\": " + layOut(field.getValue(), inner));
        return parts.collect(joining(
                ",\n" + inner, (node.isArray() ? "[\n" : "{\n") + inner, "\n" + indent + (node.isArray() ? "]" : "}")));
    }
}
