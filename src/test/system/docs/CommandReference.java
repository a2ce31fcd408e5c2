package system.docs;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Commands and flags as Markdown, in the words of their {@code --help}. */
final class CommandReference {
    /** A flag that so many commands take is listed once, and not with each. */
    private static final int COMMON = 10;

    /** So many flags fit in a command's synopsis. More get a line each. */
    private static final int IN_SYNOPSIS = 4;

    private final CommandLine client = Programs.client(List.of());
    private final Map<String, Long> uses =
            leaves(client).flatMap(CommandReference::flags).collect(groupingBy(CommandReference::describe, counting()));

    String commonFlags() {
        return leaves(client)
                .flatMap(CommandReference::flags)
                .filter(this::isCommon)
                .map(CommandReference::describe)
                .distinct()
                .sorted()
                .collect(joining());
    }

    String commands() {
        return client.getSubcommands().values().stream()
                .distinct()
                .map(group -> "### " + group.getCommandName() + "\n\n"
                        + leaves(group).map(this::entry).collect(joining()))
                .collect(joining("\n"));
    }

    /** The flags of the server or the agent, and then its subcommands. */
    String daemon(String name) {
        CommandLine daemon = Programs.daemon(name);
        String subcommands = Programs.tree(daemon)
                .skip(1)
                .map(command -> entry(command.getCommandSpec()))
                .collect(joining());
        return flags(daemon.getCommandSpec()).map(CommandReference::describe).collect(joining())
                + (subcommands.isEmpty() ? "" : "\n### Subcommands\n\n" + subcommands);
    }

    private String entry(CommandSpec command) {
        List<OptionSpec> own = flags(command).filter(flag -> !isCommon(flag)).toList();
        boolean isShort = own.size() <= IN_SYNOPSIS;
        Stream<String> parameters = command.positionalParameters().stream()
                .map(parameter ->
                        bracket(parameter.paramLabel(), parameter.arity().min() == 0));
        Stream<String> flags = own.stream().filter(flag -> isShort).map(flag -> bracket(spell(flag), !flag.required()));
        return "- `" + command.qualifiedName().replace("holdfast ", "")
                + Stream.concat(parameters, flags).map(word -> " " + word).collect(joining()) + "`: "
                + String.join(" ", command.usageMessage().description()) + "\n"
                + (isShort
                        ? ""
                        : own.stream().map(flag -> "  " + describe(flag)).collect(joining()));
    }

    private boolean isCommon(OptionSpec flag) {
        return uses.getOrDefault(describe(flag), 0L) >= COMMON;
    }

    private static Stream<CommandSpec> leaves(CommandLine top) {
        return Programs.tree(top)
                .map(CommandLine::getCommandSpec)
                .filter(command -> command.subcommands().isEmpty())
                .sorted(Comparator.comparing(CommandSpec::qualifiedName));
    }

    private static Stream<OptionSpec> flags(CommandSpec command) {
        return command.options().stream().filter(flag -> !flag.usageHelp() && !flag.hidden());
    }

    /** Only the server leaves its defaults out of its descriptions. */
    private static String describe(OptionSpec flag) {
        String initial = flag.command().usageMessage().showDefaultValues()
                        && flag.arity().max() > 0
                ? Objects.toString(flag.initialValue(), "")
                : "";
        return "- `" + spell(flag) + "`" + (flag.required() ? " (required)" : "") + ": "
                + String.join(" ", flag.description()) + (initial.isEmpty() ? "" : " Default: `" + initial + "`.")
                + "\n";
    }

    private static String spell(OptionSpec flag) {
        return String.join("|", flag.names())
                + (flag.arity().max() == 0
                        ? ""
                        : " " + bracket(flag.paramLabel(), flag.arity().min() == 0));
    }

    private static String bracket(String text, boolean isOptional) {
        return isOptional && !text.startsWith("[") ? "[" + text + "]" : text;
    }
}
