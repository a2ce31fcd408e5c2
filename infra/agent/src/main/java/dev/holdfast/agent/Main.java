package dev.holdfast.agent;

import dev.holdfast.agent.process.SupervisorProtocol;
import dev.holdfast.agent.support.Log;
import dev.holdfast.host.startup.Flag;
import dev.holdfast.host.startup.SettingException;
import dev.holdfast.host.startup.Startup;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import picocli.CommandLine;

/** The agent's process: its settings, its version and its exit status. */
public final class Main {
    private static final int CRASHED = 1;
    private static final int UNUSABLE = 2;
    private static volatile UnaryOperator<String> explanation = UnaryOperator.identity();

    private Main() {}

    public static void main(String[] arguments) {
        // A thread that has died, as of a full heap, leaves an agent that looks alive. Its successor adopts everything.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            try {
                complain(thread.getName() + " crashed: " + failure);
            } finally {
                Runtime.getRuntime().halt(CRASHED);
            }
        });
        CommandLine command = new CommandLine(new AgentCommand())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(
                        (failure, given) -> complain(Log.describe(failure) + ". See holdfast agent --help."))
                .setExecutionExceptionHandler((failure, line, parsed) -> complain(Log.describe(failure)));
        command.getCommandSpec().version(version());
        System.exit(execute(command, arguments));
    }

    private static int execute(CommandLine command, String[] arguments) {
        try {
            // A supervisor has checked the environment, and a later release's may add to it.
            Startup startup = Startup.gather(
                    List.of(arguments),
                    command.getCommandSpec().options().stream()
                            .map(option -> new Flag(
                                    option.longestName(), option.typeInfo().isBoolean(), option.isMultiValue()))
                            .toList(),
                    SupervisorProtocol.isSupervised() ? Map.of() : System.getenv(),
                    Startup.Environment.SETS_NO_FLAGS);
            explanation = startup::explain;
            if (List.of(arguments).contains(AgentCommand.EXAMINE)) {
                List.copyOf(command.getSubcommands().keySet()).forEach(command.getCommandSpec()::removeSubcommand);
            }
            return command.execute(startup.arguments());
        } catch (SettingException e) {
            return complain(Log.describe(e));
        }
    }

    static String version() {
        return SupervisorProtocol.variable(SupervisorProtocol.RELEASE_VERSION)
                .orElseGet(() ->
                        Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "development"));
    }

    static int complain(String message) {
        System.err.println("holdfast agent: " + explanation.apply(message));
        return UNUSABLE;
    }
}
