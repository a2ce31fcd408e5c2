package system.docs;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.sagas.Sagas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * {@code scripts/reference}: fills the marked blocks of {@code docs/reference} from the code. A table's column "Meaning" is
 * written by hand, and is carried over from the block's old text.
 */
public final class Reference {
    static final String NO_MEANING = "UNDOCUMENTED";
    private static final Pattern BLOCK =
            Pattern.compile("(<!-- generated: (.+?) -->\n)(.*?)(<!-- end -->)", Pattern.DOTALL);

    private Reference() {}

    public static void main(String... args) throws IOException {
        for (Map.Entry<Path, String> page : generate().entrySet()) {
            Files.writeString(page.getKey(), page.getValue());
        }
    }

    /** What each page should hold. */
    static Map<Path, String> generate() throws IOException {
        Map<String, UnaryOperator<String>> blocks = blocks();
        Map<Path, String> pages = new TreeMap<>();
        for (Path page : Manual.pages("docs/reference")) {
            pages.put(page, BLOCK.matcher(Files.readString(page)).replaceAll(found -> {
                UnaryOperator<String> block = blocks.remove(found.group(2));
                if (block == null) {
                    throw new IllegalStateException(page + " has an unknown or repeated block: " + found.group(2));
                }
                return Matcher.quoteReplacement(
                        found.group(1) + "\n" + block.apply(found.group(3)) + "\n" + found.group(4));
            }));
        }
        if (!blocks.isEmpty()) {
            throw new IllegalStateException("No page in docs/reference has a block for " + blocks.keySet());
        }
        return pages;
    }

    /** Each makes a block's new text from its old. */
    private static Map<String, UnaryOperator<String>> blocks() {
        CommandReference commands = new CommandReference();
        Map<String, UnaryOperator<String>> blocks = new HashMap<>();
        blocks.put("common flags", old -> commands.commonFlags());
        blocks.put("commands", old -> commands.commands());
        blocks.put("server flags", old -> commands.daemon("server"));
        blocks.put("agent flags", old -> commands.daemon("agent"));
        blocks.put("refusal codes", old -> explained(old, refusals(), "Code", "Status", "Retryable"));
        blocks.put("reason codes", old -> explained(old, constants(Reason.Code.values()), "Code"));
        blocks.put("event types", old -> explained(old, events(), "Type", "Fields of `data`"));
        blocks.put("settings", old -> explained(old, settings(), "Setting", "Default"));
        blocks.put("steps", old -> explained(old, constants(Step.values()), "Step"));
        blocks.put("undoings", old -> explained(old, constants(Undo.values()), "Undoing"));
        blocks.put("conflicts", old -> OperationReference.conflicts());
        blocks.put("kinds without steps", old -> OperationReference.withoutSteps());
        for (OperationKind kind : OperationKind.values()) {
            Sagas.of(kind)
                    .anyFlow()
                    .ifPresent(flow -> blocks.put(
                            "flow of " + TypeNames.spell(kind), old -> OperationReference.steps(kind, flow)));
        }
        return blocks;
    }

    private static Stream<List<String>> refusals() {
        return Stream.of(RefusalCode.values())
                .map(code -> List.of(code(code), Integer.toString(code.status()), code.retryable() ? "yes" : "no"));
    }

    private static Stream<List<String>> events() {
        return new TreeMap<>(EventTypes.all())
                .entrySet().stream()
                        .filter(type -> !type.getKey().startsWith("internal."))
                        .map(type -> List.of(
                                code(type.getKey()),
                                Stream.of(type.getValue().getRecordComponents())
                                        .map(field -> code(field.getName()))
                                        .collect(joining(", "))));
    }

    private static Stream<List<String>> settings() {
        return Json.MAPPER.valueToTree(Settings.DEFAULTS).properties().stream()
                .map(setting ->
                        List.of(code(setting.getKey()), setting.getValue().asText()));
    }

    private static Stream<List<String>> constants(Enum<?>[] constants) {
        return Stream.of(constants).map(Reference::code).sorted().map(List::of);
    }

    /** The table with one more column: the last cell of the old row that has the same first cell. */
    private static String explained(String old, Stream<List<String>> rows, String... header) {
        Map<String, String> meanings = new HashMap<>();
        old.lines()
                .filter(line -> line.startsWith("| `"))
                .map(line -> line.split("\\|", -1))
                .forEach(cells -> meanings.put(cells[1].strip(), cells[cells.length - 2].strip()));
        return table(
                append(List.of(header), "Meaning"),
                rows.map(row -> append(row, meanings.getOrDefault(row.get(0), NO_MEANING))));
    }

    private static List<String> append(List<String> cells, String last) {
        return Stream.concat(cells.stream(), Stream.of(last)).toList();
    }

    static String table(List<String> header, Stream<List<String>> rows) {
        return row(header) + "|" + "---|".repeat(header.size()) + "\n"
                + rows.map(Reference::row).collect(joining());
    }

    private static String row(List<String> cells) {
        return cells.stream().collect(joining(" | ", "| ", " |\n"));
    }

    static String code(Enum<?> constant) {
        return code(TypeNames.spell(constant));
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}
