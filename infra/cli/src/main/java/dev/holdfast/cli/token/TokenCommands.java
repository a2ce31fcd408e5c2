package dev.holdfast.cli.token;

import dev.holdfast.api.http.IssuedToken;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.TokenRequest;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.value.TokenName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast token}. */
@Command(
        name = "token",
        aliases = "tokens",
        synopsisSubcommandLabel = "COMMAND",
        description = "Make, list and revoke tokens.",
        footer = {
            "%nExamples:",
            "  holdfast token create ci --role operator --ttl 90d > ci.token",
            "  holdfast token revoke ci"
        })
public record TokenCommands(Context context) {
    private static final String REASON = "Why, for the audit trail.";

    @Command(
            name = "create",
            description = "Make a token and print it. It is never shown again.",
            footer = {
                "%nRoles:",
                "  viewer    Reads everything but volumes' bytes and tokens.",
                "  operator  Also changes volumes, and reads their bytes.",
                "  admin     Also changes nodes, settings, tokens and the cluster.",
                "%nExample:",
                "  holdfast token create grafana --role viewer > grafana.token"
            })
    void create(
            @Parameters(paramLabel = "NAME", description = "What the audit trail calls it, after 'token:'.")
                    String name,
            @Option(names = "--role", paramLabel = "ROLE", required = true, description = "viewer, operator or admin.")
                    String role,
            @Option(
                            names = "--ttl",
                            paramLabel = "TIME",
                            description = "How long it lasts, such as 12h or 90d. Default: until it is revoked.")
                    @Nullable
                    String life,
            @Option(names = "--reason", paramLabel = "TEXT", description = REASON) @Nullable String reason,
            @Mixin ClientOptions options) {
        TokenRequest request = new TokenRequest(new TokenName(name), role, life);
        IssuedToken issued = options.connect(context)
                .callOnce(
                        client -> client.tokens().create(request, reason),
                        "If 'holdfast token list' shows a new token " + request.name()
                                + ", nobody has it: revoke it. Then create it again.");
        options.show(context, issued, issued.token());
        context.terminal()
                .note("Made the " + issued.role() + " token " + issued.name()
                        + (issued.expiresAt() == null ? "" : ", until " + issued.expiresAt())
                        + ". It is not shown again.");
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List the valid tokens, with join tokens and each server's admin.token.",
            footer = {"%nExample:", "  holdfast token list"})
    void list(@Mixin ReadOptions options) {
        options.list(context, client -> client.tokens().list(), tokens -> {
            Table table = new Table().row("NAME", "ROLE", "CREATED", "BY", "EXPIRES");
            tokens.forEach(token ->
                    table.row(token.name(), token.role(), token.createdAt(), token.createdBy(), token.expiresAt()));
            return table;
        });
    }

    @Command(
            name = "revoke",
            aliases = {"delete", "rm"},
            description = "Revoke a token, at once and on every server.",
            footer = {"%nExample:", "  holdfast token revoke ci --reason 'it was in a log'"})
    void revoke(
            @Parameters(paramLabel = "NAME", description = "The token's name.") String name,
            @Option(names = "--reason", paramLabel = "TEXT", description = REASON) @Nullable String reason,
            @Mixin ClientOptions options) {
        TokenName token = new TokenName(name);
        TokenInfo revoked = options.connect(context)
                .callOnce(
                        client -> client.tokens().revoke(token, reason),
                        "If 'holdfast token list' still shows it, revoke it again.");
        options.show(context, revoked, "Revoked the " + revoked.role() + " token " + token + ".");
    }
}
