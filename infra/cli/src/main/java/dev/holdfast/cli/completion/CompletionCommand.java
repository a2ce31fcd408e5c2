package dev.holdfast.cli.completion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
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
        try (InputStream script =
                requireNonNull(CompletionCommand.class.getResourceAsStream("holdfast." + TypeNames.spell(shell)))) {
            new String(script.readAllBytes(), UTF_8).lines().forEach(context.terminal()::print);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
