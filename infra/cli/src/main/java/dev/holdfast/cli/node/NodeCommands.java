package dev.holdfast.cli.node;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.NodeName;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code holdfast node}. */
@Command(
        name = "node",
        aliases = "nodes",
        synopsisSubcommandLabel = "COMMAND",
        description = "Show nodes, and let new ones join.",
        footer = {"%nExamples:", "  holdfast node list", "  holdfast node get node-1 -o json"})
public final class NodeCommands {
    private final Context context;

    public NodeCommands(Context context) {
        this.context = context;
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List nodes.",
            footer = {"%nExample:", "  holdfast node list"})
    void list(@Mixin ClientOptions options) {
        options.output()
                .showAll(context.terminal(), options.connect(context).call(HoldfastClient::nodes), NodeText::table);
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show a node, its disks, and how what it holds differs from the record.",
            footer = {"%nExample:", "  holdfast node get node-1"})
    void get(@Parameters(paramLabel = "NAME", description = "The node.") NodeName name, @Mixin ClientOptions options) {
        NodeInfo node = options.connect(context).call(client -> client.node(name));
        options.output().show(context.terminal(), node, () -> NodeText.describe(node));
    }

    @Command(
            name = "token",
            aliases = "join-token",
            description = "Print a new token with which agents can join.",
            footer = {"%nExample:", "  (umask 077; holdfast node token > join.token)"})
    void token(@Mixin ClientOptions options) {
        JoinToken token = options.connect(context).call(HoldfastClient::createJoinToken);
        options.output().show(context.terminal(), token, () -> List.of(token.token()));
        context.terminal()
                .note("Agents can join with this token until "
                        + token.expiresAt().truncatedTo(ChronoUnit.SECONDS) + ".");
    }
}
