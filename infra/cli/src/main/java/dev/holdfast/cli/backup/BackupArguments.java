package dev.holdfast.cli.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name one backup. */
final class BackupArguments {
    @Parameters(index = "0", paramLabel = "BACKUP", description = "Its ID, or VOLUME@NAME, also as two words.")
    @Nullable
    BackupReference backup;

    @Parameters(index = "1", paramLabel = "NAME", arity = "0..1", hidden = true)
    @Nullable
    BackupName name;

    @Option(names = "--target", paramLabel = "TARGET", description = "Look only on this target.")
    @Nullable
    TargetName target;

    BackupInfo find(HoldfastClient client) {
        return reference().find(client, target);
    }

    BackupReference reference() {
        return requireNonNull(backup).at(name).exact();
    }
}
