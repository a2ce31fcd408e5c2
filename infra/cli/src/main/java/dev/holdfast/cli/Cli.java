package dev.holdfast.cli;

import static java.util.stream.Collectors.joining;

import dev.holdfast.cli.audit.AuditCommands;
import dev.holdfast.cli.audit.WhyCommand;
import dev.holdfast.cli.backup.BackupCommands;
import dev.holdfast.cli.backup.TargetCommands;
import dev.holdfast.cli.cluster.ClusterCommands;
import dev.holdfast.cli.completion.Completer;
import dev.holdfast.cli.completion.CompletionCommand;
import dev.holdfast.cli.console.ConsoleCommand;
import dev.holdfast.cli.demo.DemoCommand;
import dev.holdfast.cli.doctor.DoctorCommand;
import dev.holdfast.cli.events.EventsCommand;
import dev.holdfast.cli.kafka.KafkaCommands;
import dev.holdfast.cli.local.UpCommand;
import dev.holdfast.cli.node.NodeCommands;
import dev.holdfast.cli.operation.OperationCommands;
import dev.holdfast.cli.program.CommandGroup;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.cli.recover.RecoverCommand;
import dev.holdfast.cli.schedule.ScheduleCommands;
import dev.holdfast.cli.settings.SettingsCommands;
import dev.holdfast.cli.snapshot.SnapshotCommands;
import dev.holdfast.cli.token.TokenCommands;
import dev.holdfast.cli.token.WhoAmICommand;
import dev.holdfast.cli.upgrade.UninstallCommand;
import dev.holdfast.cli.upgrade.UpgradeCommands;
import dev.holdfast.cli.volume.TopCommand;
import dev.holdfast.cli.volume.VolumeCommands;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The tree of commands, and how each way of ending becomes a message and an exit code. */
@Command(
        name = "holdfast",
        synopsisSubcommandLabel = "COMMAND",
        description = "An event-sourced control plane for replicated block storage.",
        footer = {
            "  server                     Run the control plane. See holdfast server --help.",
            "  agent                      Run a node's agent. See holdfast agent --help.",
            "  csi                        Run the driver for Kubernetes. See holdfast csi --help.",
            "",
            "Examples:",
            "  holdfast up",
            "  holdfast volume create data --size 10Gi",
            "  holdfast volume attach data --node node-1",
            "  holdfast events --volume data",
            "  holdfast why data",
            "",
            "Exit codes: 0 done, 1 failed, 2 bad input, 3 not found, 4 refused, 5 no server,",
            "6 not authorised, 7 timed out."
        })
public final class Cli {
    static final int HELP_WIDTH = 100;
    private static final Set<String> CLIENT_OPTIONS =
            Set.of("--url", "--token-file", "--ca-file", "--data-dir", "--retry-for", "--output", "-o");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Cli() {}

    public static int run(Context context, String... given) {
        List<String> arguments = commandFirst(given);
        if (arguments.get(0).equals(Completer.COMMAND)) {
            List<String> words = arguments.subList(1, arguments.size());
            new Completer(context)
                    .complete(
                            grammar(context, words.subList(0, Math.max(0, words.size() - 1)))
                                    .getCommandSpec(),
                            words)
                    .forEach(context.terminal()::tell);
            return ExitCode.DONE.status();
        }
        return grammar(context, arguments)
                .setOut(context.terminal().out())
                .setErr(context.terminal().err())
                .setUsageHelpWidth(HELP_WIDTH)
                .setParameterExceptionHandler((mistake, unused) -> misused(context.terminal(), mistake))
                .setExecutionExceptionHandler((error, command, parsed) -> failed(context.terminal(), error))
                .execute(arguments.toArray(String[]::new));
    }

    /** All commands, or just the one that the words begin with. */
    static CommandLine grammar(Context context, List<String> words) {
        String first = words.isEmpty() ? "" : words.get(0);
        CommandLine line = new CommandLine(new Cli());
        List<Object> commands = commandsFor(context, first);
        for (Object command : commands) {
            Optional<CommandLine> narrow =
                    commands.size() == 1 && words.size() > 1 ? withOnly(command, words.get(1)) : Optional.empty();
            line.addSubcommand(narrow.orElseGet(() -> whole(command)));
        }
        Converters.register(line);
        return line.setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true);
    }

    private static CommandLine whole(Object command) {
        CommandLine parsed = new CommandLine(command);
        // Picocli itself passes over the commands that a group inherits from an interface.
        CommandLine.getCommandMethods(command.getClass(), null).stream()
                .filter(Method::isDefault)
                .forEach(method -> parsed.addSubcommand(new CommandLine(method)));
        if (command instanceof CommandGroup group) {
            group.subgroups().forEach(parsed::addSubcommand);
        }
        return parsed;
    }

    /** The group with the one method that {@code verb} names. Picocli would read all of them. */
    private static Optional<CommandLine> withOnly(Object group, String verb) {
        for (Method method : CommandLine.getCommandMethods(group.getClass(), null)) {
            if (isNamed(method.getAnnotation(Command.class), verb)) {
                Command named = group.getClass().getAnnotation(Command.class);
                CommandLine.Model.CommandSpec spec = CommandLine.Model.CommandSpec.wrapWithoutInspection(group)
                        .name(named.name())
                        .aliases(named.aliases());
                return Optional.of(new CommandLine(spec).addSubcommand(new CommandLine(method)));
            }
        }
        return Optional.empty();
    }

    private static boolean isNamed(Command command, String word) {
        return command.name().equals(word) || List.of(command.aliases()).contains(word);
    }

    /** Reading a command's annotations is most of the start-up, so only the one that was named is read. */
    private static List<Object> commandsFor(Context context, String first) {
        List<Object> all = List.of(
                new UpCommand(context),
                new DemoCommand(context),
                new VolumeCommands(context),
                new SnapshotCommands(context),
                new BackupCommands(context),
                new TargetCommands(context),
                new ScheduleCommands(context),
                new TopCommand(context),
                new NodeCommands(context),
                new ClusterCommands(context),
                new UpgradeCommands(context),
                new UninstallCommand(context),
                new OperationCommands(context),
                new SettingsCommands(context),
                new TokenCommands(context),
                new WhoAmICommand(context),
                new EventsCommand(context),
                new WhyCommand(context),
                new AuditCommands(context),
                new KafkaCommands(context),
                new RecoverCommand(context),
                new ConsoleCommand(context),
                new DoctorCommand(context),
                new CompletionCommand(context),
                new VersionCommand(context));
        for (Object candidate : all) {
            if (isNamed(candidate.getClass().getAnnotation(Command.class), first)) {
                return List.of(candidate);
            }
        }
        return all;
    }

    /** Lets {@code -o json volume list} mean {@code volume list -o json}, and {@code help volume} mean {@code volume --help}. */
    private static List<String> commandFirst(String... given) {
        List<String> arguments = new ArrayList<>(List.of(given));
        int leading = 0;
        while (leading < given.length && CLIENT_OPTIONS.contains(given[leading].split("=", 2)[0])) {
            leading += given[leading].contains("=") ? 1 : 2;
        }
        Collections.rotate(arguments, -Math.min(leading, given.length));
        if (arguments.isEmpty()) {
            arguments.add("--help");
        } else if (arguments.get(0).equals("help")) {
            arguments.remove(0);
            arguments.add("--help");
        }
        return arguments;
    }

    private static int misused(Terminal terminal, ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        String message = String.valueOf(mistake.getMessage()).replaceFirst("\\.?$", ".");
        if (!command.getSubcommands().isEmpty()) {
            Stream<String> names = command.getSubcommands().values().stream().map(CommandLine::getCommandName);
            message += " The commands are " + names.distinct().collect(joining(", ")) + ".";
        }
        terminal.note(
                "holdfast: " + message + " See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.BAD_INPUT.status();
    }

    private static int failed(Terminal terminal, Exception error) throws Exception {
        if (error instanceof Terminal.ReaderGone) {
            return ExitCode.DONE.status();
        } else if (error instanceof StopSignal.Stopped) {
            return ExitCode.INTERRUPTED.status();
        }
        // Anything else is a bug, and its stack trace is the most useful thing to show.
        Failure failure = Failure.from(error).orElseThrow(() -> error);
        terminal.note("holdfast: " + failure.getMessage());
        return failure.exitCode().status();
    }
}
