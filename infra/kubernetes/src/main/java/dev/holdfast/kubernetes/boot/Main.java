package dev.holdfast.kubernetes.boot;

import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.mount.MountException;
import dev.holdfast.commands.refusal.RefusedException;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.UncheckedIOException;
import picocli.CommandLine;

/** {@code holdfast csi}. Everything that can be checked is checked before Quarkus starts, and the hooks never start it. */
@QuarkusMain
public final class Main {
    private static final int MISTAKE = 2;

    public static void main(String... arguments) {
        System.exit(new CommandLine(new CsiCommand())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler(
                        (mistake, given) -> complain(mistake.getMessage() + ". See 'holdfast csi --help'."))
                .setExecutionExceptionHandler((error, line, parsed) -> {
                    if (error instanceof MistakeException
                            || error instanceof RefusedException
                            || error instanceof MountException
                            || error instanceof ProblemException
                            || error instanceof UncheckedIOException) {
                        return complain(String.valueOf(error.getMessage()));
                    }
                    throw error;
                })
                .execute(arguments));
    }

    private static int complain(String message) {
        System.err.println("holdfast csi: " + message);
        return MISTAKE;
    }
}
