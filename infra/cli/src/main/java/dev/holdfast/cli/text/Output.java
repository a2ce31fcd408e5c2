package dev.holdfast.cli.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Terminal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The {@code -o} option. JSON and YAML have the shapes of the HTTP API. */
public final class Output {
    enum Format {
        TABLE,
        JSON,
        YAML,
        NAME
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (the default), json, yaml or name.")
    Format format = Format.TABLE;

    @Option(names = "--no-headers", description = "Leave out a list's column names.")
    boolean noHeaders;

    /** Whether the output is for people. */
    public boolean isTable() {
        return format == Format.TABLE;
    }

    public boolean hasHeaders() {
        return isTable() && !noHeaders;
    }

    public void show(Terminal terminal, Object value, Supplier<List<String>> table) {
        List<String> lines =
                switch (format) {
                    case TABLE -> table.get();
                    case JSON -> Documents.json(value);
                    case YAML -> Documents.yaml(value);
                    case NAME -> names(Json.MAPPER.valueToTree(value)).orElseGet(table);
                };
        lines.forEach(terminal::print);
    }

    /** The table's first row has the column names. */
    public <T> void showAll(Terminal terminal, List<T> items, Function<List<T>, Table> table) {
        show(
                terminal,
                new Page<>(items, null),
                () -> table.apply(items).lines().stream()
                        .skip(noHeaders ? 1 : 0)
                        .toList());
    }

    /** One of many documents: a line of JSON, or YAML after {@code ---}. */
    public void stream(Terminal terminal, Object value, Supplier<List<String>> table) {
        if (format == Format.JSON) {
            terminal.print(Json.text(value));
            return;
        }
        if (format == Format.YAML) {
            terminal.print("---");
        }
        show(terminal, value, table);
    }

    /** What another command would take to name each thing. Empty for a result that is no such thing. */
    private static Optional<List<String>> names(JsonNode value) {
        if (value.has("items")) {
            return Optional.of(value.path("items")
                    .valueStream()
                    .flatMap(item -> name(item).stream())
                    .toList());
        }
        return value.has("operation")
                ? Optional.of(name(value.path("operation")).stream().toList())
                : name(value).map(List::of);
    }

    private static Optional<String> name(JsonNode thing) {
        // Backups of different volumes, and on different targets, share names.
        boolean byName = thing.has("name") && !thing.path("id").asText().startsWith("bak-");
        return Optional.ofNullable(thing.path(byName ? "name" : "id").textValue());
    }
}
