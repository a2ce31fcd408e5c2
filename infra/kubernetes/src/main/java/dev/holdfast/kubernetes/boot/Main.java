package dev.holdfast.kubernetes.boot;

import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.mount.MountException;
import dev.holdfast.host.startup.Flag;
import dev.holdfast.host.startup.SettingException;
import dev.holdfast.host.startup.Startup;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;

/** {@code holdfast csi}. Everything that can be checked is checked before Quarkus starts, and the hooks never start it. */
@QuarkusMain
public final class Main {
    private static final int MISTAKE = 2;

    public static void main(String... arguments) {
        CommandLine command = new CommandLine(new CsiCommand());
        List<Flag> flags = command.getCommandSpec().options().stream()
                .map(option -> new Flag(option.longestName(), option.typeInfo().isBoolean(), option.isMultiValue()))
                .toList();
        try {
            System.exit(run(
                    command,
                    Startup.gather(List.of(arguments), flags, System.getenv(), Startup.Environment.SETS_NO_FLAGS)));
        } catch (SettingException e) {
            System.exit(complain(String.valueOf(e.getMessage())));
        }
    }

    private static int run(CommandLine command, Startup startup) {
        return command.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((mistake, given) ->
                        complain(startup.explain(mistake.getMessage() + ". See 'holdfast csi --help'.")))
                .setExecutionExceptionHandler((error, line, parsed) -> {
                    if (error instanceof SettingException
                            || error instanceof RefusedException
                            || error instanceof MountException
                            || error instanceof ProblemException
                            || error instanceof UncheckedIOException) {
                        return complain(startup.explain(String.valueOf(error.getMessage())));
                    }
                    throw error;
                })
                .execute(startup.arguments());
    }

    private static int complain(String message) {
        System.err.println("holdfast csi: " + message);
        return MISTAKE;
    }
}
