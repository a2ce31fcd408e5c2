package dev.holdfast.cli.cluster;

import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.CommandGroup;
import dev.holdfast.cli.program.Context;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code holdfast cluster}. */
@Command(
        name = "cluster",
        synopsisSubcommandLabel = "COMMAND",
        description = "Show members and quorum, and keep a corosync ring in step.",
        footer = {"%nExamples:", "  holdfast cluster status", "  holdfast cluster ring enable"})
public record ClusterCommands(Context context) implements CommandGroup {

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
}
