package dev.holdfast.cli.upgrade;

import dev.holdfast.api.http.UninstallOffer;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast uninstall}. */
@Command(
        name = "uninstall",
        description =
                "Destroy every volume and remove every node. Without --confirm, it only lists what that would be.",
        footer = {
            "%nExamples:",
            "  holdfast uninstall",
            "  holdfast uninstall --confirm CONFIRMATION --reason 'end of trial'"
        })
public final class UninstallCommand implements Runnable {
    private final Context context;

    @Option(
            names = "--confirm",
            paramLabel = "CONFIRMATION",
            description = "What 'holdfast uninstall' printed. It works once.")
    @Nullable
    String confirmation;

    @Mixin
    ChangeFlags flags = new ChangeFlags();

    public UninstallCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        if (confirmation == null) {
            UninstallOffer offer = flags.client()
                    .connect(context)
                    .call(client -> client.cluster().offerUninstall(null));
            flags.client().show(context, offer, () -> UpgradeText.describe(offer));
        } else {
            flags.begin(context)
                    .make(
                            (client, options) -> client.cluster().uninstall(confirmation, options),
                            () -> "The volumes and the nodes are gone. The audit trail stays in the database.");
        }
    }
}
