package dev.holdfast.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Terminal;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The {@code -o} option. JSON has the shapes of the HTTP API. */
public final class Output {
    enum Format {
        TABLE,
        JSON
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (the default) or json.")
    Format format = Format.TABLE;

    public boolean isJson() {
        return format == Format.JSON;
    }

    public void show(Terminal terminal, Object value, Supplier<List<String>> table) {
        (isJson() ? indented(value).lines().toList() : table.get()).forEach(terminal::print);
    }

    public <T> void showAll(Terminal terminal, List<T> items, Function<List<T>, Table> table) {
        show(terminal, new Page<>(items, null), () -> table.apply(items).lines());
    }

    /** For streams, where each line is a document. */
    public static String jsonLine(Object value) {
        return new String(Json.write(value), UTF_8);
    }

    private static String indented(Object value) {
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        try {
            return Json.MAPPER
                    .writer(new DefaultPrettyPrinter(separators)
                            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE))
                    .writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
