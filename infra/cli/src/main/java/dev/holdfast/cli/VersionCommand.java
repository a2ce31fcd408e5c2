package dev.holdfast.cli;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Output;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code holdfast version}. */
@Command(
        name = "version",
        aliases = "--version",
        description = "Print the version of this program.",
        footer = {"%nExample:", "  holdfast version -o json"})
final class VersionCommand implements Runnable {
    private final Context context;

    @Mixin
    Output output = new Output();

    VersionCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        String version = requireNonNullElse(VersionCommand.class.getPackage().getImplementationVersion(), "unpackaged");
        output.show(context.terminal(), Map.of("version", version), () -> List.of("holdfast " + version));
    }
}
