package system.docs;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.holdfast.cli.Cli;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import system.harness.Unchecked;

/** The picocli models of the command line, the server and the agent. */
final class Programs {
    private static final List<JavaClass> COMMANDS = new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages("dev.holdfast.agent", "dev.holdfast.server")
                    .stream()
                    .filter(type -> type.isAnnotatedWith(Command.class))
                    .toList();

    private Programs() {}

    /** {@code name} is {@code server} or {@code agent}. */
    static CommandLine daemon(String name) {
        return COMMANDS.stream()
                .filter(type -> type.getAnnotationOfType(Command.class).name().equals("holdfast " + name))
                .findFirst()
                .map(type -> new CommandLine(type.reflect()))
                .orElseThrow();
    }

    /** All commands, or the one that the words begin with. None is run, so they need no context. */
    static CommandLine client(List<String> words) {
        Method grammar = Stream.of(Cli.class.getDeclaredMethods())
                .filter(method -> method.getName().equals("grammar"))
                .findFirst()
                .orElseThrow();
        grammar.setAccessible(true);
        return (CommandLine) Unchecked.get(() -> grammar.invoke(null, null, words));
    }

    static Stream<CommandLine> tree(CommandLine top) {
        return Stream.concat(
                Stream.of(top),
                top.getSubcommands().values().stream().distinct().flatMap(Programs::tree));
    }
}
