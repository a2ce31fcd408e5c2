package dev.holdfast.cli.completion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.TypeNames;
import java.net.URL;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code holdfast completion}. The scripts only pass the words on, so they need no renewing after an upgrade. */
@Command(
        name = "completion",
        description = "Print the script with which a shell completes commands, flags and names.",
        footer = {
            "%nExamples:",
            "  source <(holdfast completion bash)",
            "  source <(holdfast completion zsh)",
            "  holdfast completion fish | source"
        })
public final class CompletionCommand implements Runnable {
    enum Shell {
        BASH,
        ZSH,
        FISH
    }

    private final Context context;

    @Parameters(paramLabel = "SHELL", description = "bash, zsh or fish.")
    Shell shell = Shell.BASH;

    public CompletionCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        URL script = requireNonNull(CompletionCommand.class.getResource("holdfast." + TypeNames.spell(shell)));
        Uncheck.get(() -> IOUtils.toString(script, UTF_8)).lines().forEach(context.terminal()::print);
    }
}
