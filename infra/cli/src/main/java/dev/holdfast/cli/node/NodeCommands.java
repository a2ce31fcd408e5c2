package dev.holdfast.cli.node;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.local.DataDirectory;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.Version;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast node}. */
@Command(
        name = "node",
        aliases = "nodes",
        synopsisSubcommandLabel = "COMMAND",
        description = "Show nodes, let new ones join, and drain or remove them.",
        footer = {"%nExamples:", "  holdfast node list", "  holdfast node get node-1 -o json"})
public record NodeCommands(Context context) implements NodeChangeCommands {
    private static final Duration JOINING = Duration.ofMinutes(2);

    @Command(
            name = "list",
            aliases = "ls",
            description = "List nodes.",
            footer = {"%nExample:", "  holdfast node list -l zone=rack-1,ssd"})
    void list(
            @Option(
                            names = {"-l", "--selector"},
                            paramLabel = "SELECTOR",
                            description =
                                    "Only those in a zone, or with or without a tag: zone=Z, zone in (A,B), TAG, !TAG.")
                    @Nullable
                    List<Selector> selectors,
            @Mixin ReadOptions options) {
        options.list(
                context, client -> Selector.select(selectors, client.nodes(), NodeCommands::labels), NodeText::table);
    }

    private static Map<String, String> labels(NodeInfo node) {
        Map<String, String> labels = new HashMap<>();
        node.tags().forEach(tag -> labels.put(tag.value(), ""));
        if (node.zone() != null) {
            labels.put("zone", node.zone().value());
        }
        return labels;
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show a node, its disks, and how what it holds differs from the record.",
            footer = {"%nExample:", "  holdfast node get node-1"})
    void get(@Parameters(paramLabel = "NAME", description = "The node.") NodeName name, @Mixin ReadOptions options) {
        options.get(context, client -> client.node(name), NodeText::describe);
    }

    @Command(
            name = "token",
            aliases = "join-token",
            description = "Print a new token with which agents can join.",
            footer = {"%nExample:", "  (umask 077; holdfast node token > join.token)"})
    void token(
            @Option(names = "--ttl", paramLabel = "TIME", description = "How long it lasts, at most 24h. Default: 1h.")
                    @Nullable
                    Duration life,
            @Mixin ClientOptions options) {
        JoinToken token = options.connect(context)
                .call(client -> life == null
                        ? client.createJoinToken()
                        : client.cluster().createJoinToken(life));
        options.show(context, token, token.token());
        context.terminal()
                .note("Agents can join with this token until "
                        + token.expiresAt().truncatedTo(ChronoUnit.SECONDS) + ".");
    }

    @Command(
            name = "add",
            description = "Add a node to the cluster that 'holdfast up' runs.",
            footer = {"%nExample:", "  holdfast node add"})
    void add(
            @Option(
                            names = "--release",
                            paramLabel = "VERSION",
                            description = "The installed release that it runs. Default: the cluster's version.")
                    @Nullable
                    String release,
            @Mixin ClientOptions options) {
        Connection connection = options.connect(context);
        DataDirectory directory = connection
                .localDirectory()
                .orElseThrow(
                        () -> Failure.badInput(
                                "This is not a cluster of 'holdfast up'. Get a token with 'holdfast node token', and run 'holdfast agent --join' on the new node."));
        ClusterInfo cluster = connection.call(client -> client.cluster().status());
        if (cluster.state() != InstallationState.ACTIVE) {
            throw new Failure(ExitCode.REFUSED, "This cluster is " + Answers.word(cluster.state()) + ".");
        }
        NodeName name = directory.addNode(firstRelease(release, cluster, connection.call(HoldfastClient::nodes)));
        BooleanSupplier joined = () -> connection.call(HoldfastClient::nodes).stream()
                .anyMatch(node -> node.name().equals(name) && node.reachable());
        if (!context.stop().poll(JOINING, Duration.ofMillis(100), joined)) {
            throw new Failure(ExitCode.TIMED_OUT, name + " has not joined yet. See the logs in " + directory.logs());
        }
        options.show(context, connection.call(client -> client.node(name)), name + " has joined.");
    }

    /** Absent for the built-in one. The nodes of a local cluster share their releases, so what one reports, a new one has. */
    private static @Nullable Version firstRelease(@Nullable String asked, ClusterInfo cluster, List<NodeInfo> nodes) {
        Version version = asked == null ? Version.of(cluster.version()).orElse(null) : new Version(asked);
        if (version == null || version.value().equals(cluster.serverVersion())) {
            return null;
        }
        boolean installed = nodes.stream()
                .flatMap(node -> node.releases().stream())
                .anyMatch(each -> version.equals(each.version()) && each.problem() == null);
        if (!installed && asked != null) {
            throw Failure.badInput("No node reports a whole release " + version
                    + ". Install it in the directory of 'holdfast up --releases'.");
        }
        return installed ? version : null;
    }
}
