package dev.holdfast.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.text.ShellWords;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares a volume's history on Kafka with the one that {@code holdfast events} prints. */
record KafkaCheck(Narrator narrator, CommandRunner commands, VolumeName volume, String broker) {
    void check(EventId mustInclude) {
        String[] kcat = {"kcat", "-C", "-e", "-q", "-b", broker, "-t", "holdfast.events"};
        String[] events = {"holdfast", "events", "--volume", volume.value(), "-o", "json"};
        narrator.say("$ " + ShellWords.join(List.of(kcat)));
        narrator.say("$ " + ShellWords.join(List.of(events)));
        // Kafka is written after the log, so it may be a moment behind.
        List<JsonNode> history = narrator.await("Kafka to carry the same events as the API", () -> {
            List<JsonNode> printed =
                    parse(commands.output(commands.start(events))).toList();
            return Optional.of(printed)
                    .filter(same -> ids(same).equals(ids(aboutVolume(commands.output(commands.start(kcat))))));
        });
        narrator.check(
                ids(history).contains(mustInclude.value()),
                "both give the same " + history.size() + " event IDs in the same order, the detach among them");
    }

    private List<JsonNode> aboutVolume(List<String> lines) {
        return parse(lines)
                .filter(event -> event.path("subject").asText().equals(volume.value()))
                .toList();
    }

    /** Remarks on standard error are in the same file. */
    private static Stream<JsonNode> parse(List<String> lines) {
        return lines.stream().filter(line -> line.startsWith("{")).map(line -> Json.read(line, JsonNode.class));
    }

    /** Kafka delivers at least once, so consumers de-duplicate. */
    private static List<String> ids(List<JsonNode> events) {
        return events.stream()
                .map(event -> event.path("id").asText())
                .distinct()
                .toList();
    }
}
