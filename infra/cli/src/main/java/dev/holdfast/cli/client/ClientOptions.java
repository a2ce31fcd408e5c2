package dev.holdfast.cli.client;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Output;
import dev.holdfast.host.tls.TrustedServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What every command that talks to a server takes. */
public final class ClientOptions {
    @Option(
            names = "--url",
            paramLabel = "URL",
            description =
                    "The server, or several separated by commas. Default: HOLDFAST_URL, or else the running local cluster.")
    List<String> urls = new ArrayList<>();

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file with the token. Default: HOLDFAST_TOKEN, or else the local cluster's.")
    @Nullable
    Path tokenFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description =
                    "The authority of the server's certificate. Default: HOLDFAST_CA_FILE, or else the fingerprint in the token, or the system's.")
    @Nullable
    Path caFile;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Use the local cluster that runs on this directory.")
    @Nullable
    Path dataDirectory;

    @Option(
            names = "--retry-for",
            paramLabel = "TIME",
            description = "How long to retry while the server is away. Default: 60s, or 5s if it has not been seen.")
    @Nullable
    Duration retryFor;

    @Mixin
    Output output = new Output();

    /** For a command whose {@code --url} may also name something else than a server. The last such value counts. */
    public Optional<String> takeUrl(Predicate<String> other) {
        Optional<String> taken = urls.stream().filter(other).reduce((earlier, later) -> later);
        urls.removeIf(other);
        return taken;
    }

    Optional<String> url() {
        return urls.stream().reduce((earlier, later) -> later);
    }

    public Output output() {
        return output;
    }

    /** Prints the value in the chosen format, in which people get {@code lines}. */
    public void show(Context context, Object value, String... lines) {
        show(context, value, () -> List.of(lines));
    }

    public void show(Context context, Object value, Supplier<List<String>> lines) {
        output.show(context.terminal(), value, lines);
    }

    public Connection connect(Context context) {
        TrustedServers.useCaFile(
                caFile, context.variable(TrustedServers.VARIABLE).orElse(null));
        return new ServerDiscovery(context).connect(this);
    }
}
