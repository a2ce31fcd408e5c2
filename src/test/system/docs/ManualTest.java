package system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;

/** The manual agrees with the code and with itself. */
final class ManualTest {
    private static final int WORD_LIMIT = 12_000;
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final String WORD = "(?:'[^'\n]*'|\"[^\"\n]*\"|[^\\s'\"|&;<>()#`])++";
    private static final Pattern CALL =
            Pattern.compile("(?m)(?:^ *|[`(]|[|&] |sudo |-- )(?:\\./|/?[\\w./-]*bin/)?holdfast((?: +" + WORD + ")+)");

    /** Values for those of the guides' shell variables whose form is checked. */
    private static final Map<String, String> VARIABLES = Map.of(
            "$OPERATION",
            OperationId.next(Ids.secure()).value(),
            "$ATTACHMENT",
            AttachmentId.next(Ids.secure()).value(),
            "$NAME",
            "admin-1",
            "$name",
            "data");

    @Test
    void theGeneratedReferenceIsThatOfTheCode() throws IOException {
        for (Map.Entry<Path, String> page : Reference.generate().entrySet()) {
            assertThat(page.getKey())
                    .as("%s; if it is out of date, run scripts/reference", page.getKey())
                    .hasContent(page.getValue());
            assertThat(page.getValue().lines())
                    .as("rows of %s that need a meaning", page.getKey())
                    .noneMatch(line -> line.contains(Reference.NO_MEANING));
        }
    }

    @Test
    void theConceptsAndTheGuidesStayShort() throws IOException {
        int words = 0;
        for (Path page : Manual.pages("docs/concepts.md", "docs/guides")) {
            words += Files.readString(page).strip().split("\\s+", -1).length;
        }
        assertThat(words)
                .as("words; move what is only looked up to docs/reference")
                .isLessThan(WORD_LIMIT);
    }

    @Test
    void everyLinkLeadsToAFileAndAHeadingThatExist() throws IOException {
        List<String> broken = new ArrayList<>();
        int links = 0;
        for (Path page : Manual.pages("README.md", "CHANGELOG.md", "docs")) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(Manual.ROOT.relativize(page) + ": " + link.group());
                }
                links++;
            }
        }
        assertThat(links).isGreaterThan(100);
        assertThat(broken).isEmpty();
    }

    @Test
    void everyCommandInTheGuidesParses() throws IOException {
        List<String> mistakes = new ArrayList<>();
        int calls = 0;
        for (Path page : Manual.pages("README.md", "docs/concepts.md", "docs/guides")) {
            String text = Files.readString(page).replaceAll("\\\\\n", "");
            for (MatchResult call : CALL.matcher(text).results().toList()) {
                boolean inProse = call.group().startsWith("`");
                errorsIn(call.group(1)).stream()
                        .filter(error -> !(inProse && error instanceof MissingParameterException))
                        .forEach(error -> mistakes.add(
                                page.getFileName() + ": holdfast" + call.group(1) + ": " + error.getMessage()));
                calls++;
            }
        }
        assertThat(calls).isGreaterThan(100);
        assertThat(mistakes).isEmpty();
    }

    /** As GitHub makes them. */
    private static List<String> anchors(Path page) throws IOException {
        return HEADING.matcher(Files.readString(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<Exception> errorsIn(String arguments) {
        List<String> words = Pattern.compile(WORD)
                .matcher(arguments)
                .results()
                .map(word -> word.group().replaceAll("['\"]", ""))
                .map(word -> VARIABLES.getOrDefault(word, word))
                .toList();
        boolean isDaemon = List.of("server", "agent").contains(words.get(0));
        CommandLine program = isDaemon ? Programs.daemon(words.get(0)) : Programs.client(words);
        Programs.tree(program)
                .forEach(command -> command.getCommandSpec().parser().collectErrors(true));
        return program
                .parseArgs(words.stream().skip(isDaemon ? 1 : 0).toArray(String[]::new))
                .asCommandLineList()
                .stream()
                .flatMap(command -> command.getParseResult().errors().stream())
                .distinct()
                .toList();
    }
}
