package dev.holdfast.cli.cluster;

import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.operation.TimeoutOption;
import dev.holdfast.cli.program.CommandGroup;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast cluster}. */
@Command(
        name = "cluster",
        synopsisSubcommandLabel = "COMMAND",
        description = "Show members and quorum, rotate keys, and keep a corosync ring in step.",
        footer = {"%nExamples:", "  holdfast cluster status", "  holdfast cluster ring enable"})
public record ClusterCommands(Context context) implements CommandGroup {
    private static final Duration POLL_PAUSE = Duration.ofMillis(500);

    @Override
    public List<Object> subgroups() {
        return List.of(new RingCommands(context));
    }

    @Command(
            name = "status",
            aliases = {"get", "show"},
            description = "Show recorded against running membership, and how many failures the cluster can take.",
            footer = {"%nExample:", "  holdfast cluster status -o json"})
    void status(@Mixin ReadOptions options) {
        options.get(context, client -> client.cluster().status(), ClusterText::describe);
    }

    @Command(
            name = "repair",
            description = "Bring every voter to the recorded ring, and drop its ghosts one at a time.",
            footer = {"%nExample:", "  holdfast cluster repair --reason 'edited by hand'"})
    void repair(@Mixin ChangeFlags flags) {
        flags.begin(context)
                .make(
                        (client, options) -> client.cluster().repairRing(options),
                        () -> "The ring matches the record on every voter that is up.");
    }

    @Command(
            name = "keys",
            description = "Show how the keys that encrypt NBD stand, and which nodes a rotation waits for.",
            footer = {"%nExample:", "  holdfast cluster keys --watch"})
    void keys(@Mixin ReadOptions options) {
        options.get(context, client -> client.cluster().keys(), KeysText::describe);
    }

    @Command(
            name = "rotate-keys",
            description = "Replace every key that encrypts NBD between nodes. Volumes stay in use.",
            footer = {"%nExample:", "  holdfast cluster rotate-keys --reason 'a backup of the database was lost'"})
    void rotateKeys(
            @Option(names = "--no-wait", description = "Return once the rotation has begun.") boolean noWait,
            @Mixin TimeoutOption timeout,
            @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit trail.") @Nullable
                    String reason,
            @Mixin ClientOptions options) {
        Connection connection = options.connect(context);
        KeysInfo keys = connection.callOnce(
                client -> client.cluster().rotateKeys(reason),
                "'holdfast cluster keys' shows when the newest keys were made.");
        Deadline deadline = Deadline.in(timeout.limit());
        while (!noWait && keys.state() == KeysInfo.State.ROTATING) {
            if (deadline.passed()) {
                throw new Failure(
                        ExitCode.TIMED_OUT,
                        "Timed out. The rotation goes on, and 'holdfast cluster keys' shows what it waits for.");
            }
            context.stop().pause(POLL_PAUSE);
            keys = connection.call(client -> client.cluster().keys());
        }
        List<String> lines = KeysText.describe(keys);
        options.show(context, keys, () -> lines);
    }
}
