package dev.holdfast.cli.completion;

import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.TypeNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Answers a shell's Tab: what the last of the words typed so far could become. */
public final class Completer {
    public static final String COMMAND = "__complete";

    /** Asks the shell to complete a file's name itself. */
    private static final List<String> FILES = List.of(":files");

    private static final List<String> PROGRAMS = List.of("server", "agent", "csi");
    /** A shell inserts a candidate unquoted, and names come from the server. */
    private static final Pattern HARMLESS = Pattern.compile("[\\w./=@-]+");

    private final Context context;
    private final Map<OptionSpec, String> options = new LinkedHashMap<>();
    private final List<String> positionals = new ArrayList<>();

    public Completer(Context context) {
        this.context = context;
    }

    public List<String> complete(CommandSpec root, List<String> words) {
        String typed = words.isEmpty() ? "" : words.get(words.size() - 1);
        if (words.size() > 1 && PROGRAMS.contains(words.get(0))) {
            return FILES;
        }
        CommandSpec command = root;
        OptionSpec awaiting = null;
        for (String word : words.subList(0, Math.max(0, words.size() - 1))) {
            CommandLine subcommand = command.subcommands().get(word);
            if (awaiting != null) {
                options.put(awaiting, word);
                awaiting = null;
            } else if (word.startsWith("-")) {
                awaiting = note(command, word);
            } else if (subcommand != null) {
                command = subcommand.getCommandSpec();
            } else {
                positionals.add(word);
            }
        }
        return awaiting == null ? word(command, typed) : value(command, awaiting, "", typed);
    }

    /** Returns the option if its value is the next word. */
    private @Nullable OptionSpec note(CommandSpec command, String word) {
        String[] parts = word.split("=", 2);
        OptionSpec option = command.optionsMap().get(parts[0]);
        if (option != null && parts.length == 2) {
            options.put(option, parts[1]);
            return null;
        }
        return option != null && option.arity().min() > 0 ? option : null;
    }

    private List<String> word(CommandSpec command, String typed) {
        if (typed.startsWith("-")) {
            String[] parts = typed.split("=", 2);
            OptionSpec option = command.optionsMap().get(parts[0]);
            return option != null && parts.length == 2
                    ? value(command, option, parts[0] + "=", typed)
                    : matching(
                            command.options().stream()
                                    .filter(each -> !each.hidden())
                                    .map(OptionSpec::longestName),
                            typed);
        } else if (!command.subcommands().isEmpty()) {
            Stream<String> names = command.subcommands().values().stream().map(CommandLine::getCommandName);
            return matching(Stream.concat(names, command.parent() == null ? PROGRAMS.stream() : Stream.empty()), typed);
        }
        return command.positionalParameters().stream()
                .filter(each -> each.index().contains(positionals.size()))
                .findFirst()
                .map(each -> value(command, each, "", typed))
                .orElse(List.of());
    }

    private List<String> value(CommandSpec command, ArgSpec argument, String prefix, String typed) {
        Class<?> type = argument.auxiliaryTypes()[0];
        if (type == Path.class) {
            return FILES;
        }
        Stream<String> values = type.isEnum()
                ? Arrays.stream(type.getEnumConstants()).map(constant -> TypeNames.spell((Enum<?>) constant))
                : new NameLookup(context, options, positionals).of(command, argument).stream();
        return matching(values.map(prefix::concat), typed);
    }

    private static List<String> matching(Stream<String> candidates, String typed) {
        return candidates
                .filter(each -> each.startsWith(typed) && HARMLESS.matcher(each).matches())
                .distinct()
                .sorted()
                .toList();
    }
}
