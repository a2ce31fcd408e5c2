package system.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The look-up pages list what the code can answer and publish. */
final class DocumentationIT {
    @Test
    void everyRefusalCodeHasARowWithItsStatusAndWhetherToRetry() throws IOException {
        assertThat(rows("api.md", "Refusals", 3))
                .containsExactlyInAnyOrderElementsOf(Stream.of(RefusalCode.values())
                        .map(code -> List.of(
                                TypeNames.spell(code),
                                Integer.toString(code.status()),
                                code.retryable() ? "yes" : "no"))
                        .toList());
    }

    @Test
    void everyReasonCodeHasARow() throws IOException {
        assertThat(rows("api.md", "Reason codes", 1))
                .containsExactlyInAnyOrderElementsOf(Stream.of(Reason.Code.values())
                        .map(code -> List.of(TypeNames.spell(code)))
                        .toList());
    }

    @Test
    void everySettingHasARowWithItsDefault() throws IOException {
        assertThat(rows("api.md", "Settings", 2))
                .containsExactlyInAnyOrderElementsOf(Json.MAPPER.valueToTree(Settings.DEFAULTS).properties().stream()
                        .map(setting ->
                                List.of(setting.getKey(), setting.getValue().asText()))
                        .toList());
    }

    @Test
    void everyEventTypeThatIsNotInternalHasARowWithItsFields() throws IOException {
        assertThat(rows("events.md", "Stable types", 2))
                .containsExactlyInAnyOrderElementsOf(EventTypes.all().entrySet().stream()
                        .filter(type -> !type.getKey().startsWith("internal."))
                        .map(type -> List.of(
                                type.getKey(),
                                Stream.of(type.getValue().getRecordComponents())
                                        .map(RecordComponent::getName)
                                        .collect(Collectors.joining(", "))))
                        .toList());
    }

    /** The first cells of each row of the table under a heading, without their backticks. */
    private static List<List<String>> rows(String page, String heading, int cells) throws IOException {
        return Files.readAllLines(Path.of(System.getProperty("holdfast.root"), "docs", page)).stream()
                .dropWhile(line -> !line.matches("#+ " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("#"))
                .filter(line -> line.startsWith("| `"))
                .map(line -> Stream.of(line.replace("`", "").split("\\|", -1))
                        .skip(1)
                        .limit(cells)
                        .map(String::strip)
                        .toList())
                .toList();
    }
}
