package dev.holdfast.cli.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.cli.text.Output;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.summary.VolumeInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Prints a list, and from then on only the items that have come, changed or gone. */
final class ListWatch<T> {
    private record Seen<T>(T item, Object face) {}

    private final Terminal terminal;
    private final Output output;
    private final Function<List<T>, Table> table;
    private Map<String, Seen<T>> seen = Map.of();
    private boolean begun;

    ListWatch(Terminal terminal, Output output, Function<List<T>, Table> table) {
        this.terminal = terminal;
        this.output = output;
        this.table = table;
    }

    void show(List<T> items) {
        Table rows = table.apply(items);
        List<String> lines = rows.lines();
        if (!begun && output.hasHeaders()) {
            terminal.print(lines.get(0));
        }
        begun = true;
        Map<String, Seen<T>> now = new LinkedHashMap<>();
        for (int i = 0; i < items.size(); i++) {
            now.put(
                    identity(items.get(i)),
                    new Seen<>(items.get(i), output.isTable() ? rows.ageless(i + 1) : faceOf(items.get(i))));
        }
        showGone(
                seen.entrySet().stream()
                        .filter(old -> !now.containsKey(old.getKey()))
                        .map(old -> old.getValue().item())
                        .toList(),
                items);
        for (int i = 0; i < items.size(); i++) {
            String identity = identity(items.get(i));
            Seen<T> before = seen.get(identity);
            if (before == null
                    || !before.face().equals(requireNonNull(now.get(identity)).face())) {
                List<String> line = List.of(lines.get(i + 1));
                output.stream(terminal, items.get(i), () -> line);
            }
        }
        seen = now;
    }

    /** Laid out together with those that stay, so that the columns keep their widths. */
    private void showGone(List<T> gone, List<T> staying) {
        if (gone.isEmpty()) {
            return;
        }
        List<String> lines = table.apply(
                        Stream.concat(gone.stream(), staying.stream()).toList())
                .lines();
        for (int i = 0; i < gone.size(); i++) {
            List<String> line = List.of(lines.get(i + 1) + "  (gone)");
            output.stream(
                    terminal, Json.MAPPER.<ObjectNode>valueToTree(gone.get(i)).put("gone", true), () -> line);
        }
    }

    private static String identity(Object item) {
        JsonNode fields = Json.MAPPER.valueToTree(item);
        return fields.path("id").asText() + "/" + fields.path("name").asText();
    }

    private static Object faceOf(Object item) {
        return item instanceof VolumeInfo volume ? volume.withoutMeasurements() : item;
    }
}
