package dev.holdfast.cli.client;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Servers;
import dev.holdfast.cli.local.ClusterRegistry;
import dev.holdfast.cli.local.DataDirectory;
import dev.holdfast.cli.local.RunningCluster;
import dev.holdfast.cli.local.Tokens;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.ShellWords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the server and the token: flags first, then the environment, then the running local cluster. A token that was
 * found rather than given goes only to the URL of the running cluster that it belongs to.
 */
record ServerDiscovery(Context context) {

    Connection connect(ClientOptions options) {
        Path dataDirectory = options.dataDirectory;
        List<RunningCluster> local =
                dataDirectory == null ? new ClusterRegistry(context).running() : List.of(runningOn(dataDirectory));
        Servers url = options.url()
                .or(() -> unlessOverridden("HOLDFAST_URL", dataDirectory))
                .map(Servers::parse)
                .orElseGet(() -> Servers.of(choose(local).url()));
        Optional<RunningCluster> owner = local.stream()
                .filter(cluster -> url.urls().equals(List.of(cluster.url())))
                .findFirst();
        String token = Optional.ofNullable(options.tokenFile)
                .map(Tokens::read)
                .or(() -> unlessOverridden("HOLDFAST_TOKEN", dataDirectory)
                        .map(text -> Tokens.clean(text, "HOLDFAST_TOKEN")))
                .or(() -> owner.map(this::adminToken))
                .orElseThrow(() -> new Failure(
                        ExitCode.NOT_AUTHORISED,
                        "There is no token for " + url + ". Set HOLDFAST_TOKEN, or give --token-file."));
        return new Connection(
                context, url, token, owner.map(RunningCluster::directory).orElse(null), options.retryFor);
    }

    /** {@code --data-dir} names both a server and a token, and a flag beats the environment. */
    private Optional<String> unlessOverridden(String variable, @Nullable Path dataDirectory) {
        return dataDirectory == null ? context.variable(variable) : Optional.empty();
    }

    /** A new cluster's server writes the token a few seconds after {@code up} has started. */
    private String adminToken(RunningCluster cluster) {
        Path file = cluster.directory().adminToken();
        context.stop()
                .poll(
                        Connection.TIMEOUT,
                        Duration.ofMillis(100),
                        () -> !Files.notExists(file) || !cluster.up().alive());
        return Tokens.read(file);
    }

    private static RunningCluster runningOn(Path directory) {
        return RunningCluster.on(new DataDirectory(directory))
                .orElseThrow(() -> new Failure(
                        ExitCode.NO_SERVER,
                        "No cluster is running on " + directory + ". Start it with: holdfast up --data-dir "
                                + ShellWords.quote(directory)));
    }

    private RunningCluster choose(List<RunningCluster> running) {
        if (running.isEmpty()) {
            throw new Failure(
                    ExitCode.NO_SERVER,
                    "No local cluster is running. Start one with 'holdfast up', or set HOLDFAST_URL and HOLDFAST_TOKEN.");
        } else if (running.size() == 1) {
            return running.get(0);
        }
        return RunningCluster.on(DataDirectory.standard(context))
                .orElseThrow(() -> Failure.badInput("Several local clusters are running. Choose one with "
                        + running.stream()
                                .map(cluster -> "--data-dir "
                                        + ShellWords.quote(cluster.directory().root()))
                                .collect(joining(" or "))));
    }
}
