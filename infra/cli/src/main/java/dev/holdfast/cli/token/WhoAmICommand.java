package dev.holdfast.cli.token;

import dev.holdfast.api.http.WhoAmI;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code holdfast whoami}. */
@Command(
        name = "whoami",
        description = "Show who the token says you are, and your role.",
        footer = {"%nExample:", "  holdfast whoami --token-file ci.token"})
public final class WhoAmICommand implements Runnable {
    private final Context context;

    @Mixin
    ClientOptions options = new ClientOptions();

    public WhoAmICommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        WhoAmI caller = options.connect(context).call(client -> client.tokens().whoami());
        options.show(context, caller, new Table().field("Actor", caller.actor()).field("Role", caller.role())::lines);
    }
}
