package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Every command's help ends with examples, and each of them is a command line that is accepted. */
class ExamplesTest extends CliFixture {
    private static final String WORD = "'[^']*'|\"[^\"]*\"|[^\\s'\"|&;<>()#]+";
    private static final Pattern CALL = Pattern.compile("(?<![\\w/.-])holdfast((?: +(?:" + WORD + ")++)+)");

    private static Stream<CommandLine> tree(CommandLine top) {
        return Stream.concat(
                Stream.of(top),
                top.getSubcommands().values().stream().distinct().flatMap(ExamplesTest::tree));
    }

    private static List<String[]> examplesOf(CommandLine command) {
        String[] parts = command.getUsageMessage().split("\nExamples?:\n", 2);
        return CALL.matcher(parts.length == 2 ? parts[1].split("\n\n", 2)[0] : "")
                .results()
                .map(call -> Pattern.compile("(?:" + WORD + ")++")
                        .matcher(call.group(1))
                        .results()
                        .map(word -> word.group().replaceAll("['\"]", ""))
                        .toArray(String[]::new))
                .toList();
    }

    @Test
    void everyCommandHasExamplesThatParse() {
        List<CommandLine> commands = tree(Cli.grammar(context(), List.of()).setUsageHelpWidth(Cli.HELP_WIDTH))
                .toList();
        assertThat(commands).hasSizeGreaterThan(50);
        SoftAssertions.assertSoftly(softly -> commands.forEach(command -> {
            String name = command.getCommandSpec().qualifiedName();
            List<String> shown = new ArrayList<>();
            for (String[] words : examplesOf(command)) {
                softly.assertThatCode(() -> shown.add(last(Cli.grammar(context(), List.of(words))
                                        .parseArgs(words)
                                        .asCommandLineList())
                                .getCommandSpec()
                                .qualifiedName()))
                        .as("holdfast %s", String.join(" ", words))
                        .doesNotThrowAnyException();
            }
            softly.assertThat(shown).as("the examples of %s", name).anyMatch(each -> each.startsWith(name));
            softly.assertThat(command.getCommandSpec().usageMessage().footer())
                    .as("no example of %s is wrapped", name)
                    .noneMatch(line -> line.startsWith("  holdfast") && line.length() >= Cli.HELP_WIDTH);
        }));
    }

    private static CommandLine last(List<CommandLine> commands) {
        return commands.get(commands.size() - 1);
    }
}
