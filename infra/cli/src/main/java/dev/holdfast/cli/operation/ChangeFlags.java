package dev.holdfast.cli.operation;

import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.program.Context;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What every change takes. */
public final class ChangeFlags {
    @Mixin
    ClientOptions client = new ClientOptions();

    @Option(names = "--no-wait", description = "Return once the change is accepted, without waiting for it to end.")
    boolean noWait;

    @Mixin
    TimeoutOption timeout = new TimeoutOption();

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit trail.")
    @Nullable
    String reason;

    public ClientOptions client() {
        return client;
    }

    public Change begin(Context context) {
        return new Change(context, client.connect(context), this);
    }
}
