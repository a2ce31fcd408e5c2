package dev.holdfast.cli.cluster;

import dev.holdfast.api.http.RingRequest;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast cluster ring}. */
@Command(
        name = "ring",
        synopsisSubcommandLabel = "COMMAND",
        footer = {"%nExamples:", "  holdfast cluster ring enable", "  holdfast cluster ring adopt"},
        description = "Found, adopt or recover the corosync ring. Every agent has to run with --ring.")
record RingCommands(Context context) {

    @Command(
            name = "enable",
            description = "Found a ring. Members then get their votes one at a time.",
            footer = {"%nExample:", "  holdfast cluster ring enable --name storage"})
    void enable(
            @Option(names = "--name", paramLabel = "NAME", description = "Its cluster_name. Default: holdfast.")
                    @Nullable
                    String name,
            @Mixin ChangeFlags flags) {
        flags.begin(context)
                .make(
                        (client, options) -> client.cluster().enableRing(new RingRequest(name, null), options),
                        () -> "The ring is on. Follow it with: holdfast cluster status");
    }

    @Command(
            name = "adopt",
            description = "Take over the ring that the members are in, ghosts and all. This changes nothing on them.",
            footer = {"%nExample:", "  holdfast cluster ring adopt"})
    void adopt(@Mixin ChangeFlags flags) {
        flags.begin(context)
                .make(
                        (client, options) -> client.cluster().enableRing(new RingRequest(null, true), options),
                        () -> "The ring is adopted. See its drift with: holdfast cluster status");
    }

    @Command(
            name = "recover",
            description =
                    "Drop the absent voters of a ring that has lost its quorum. Without --without, it names them.",
            footer = {"%nExample:", "  holdfast cluster ring recover --without old-1,old-2,old-3"})
    void recover(
            @Option(
                            names = "--without",
                            paramLabel = "NAME",
                            split = ",",
                            description = "Each absent voter, which you know to be off.")
                    @Nullable
                    List<String> without,
            @Mixin ChangeFlags flags) {
        flags.begin(context)
                .make(
                        (client, options) ->
                                client.cluster().recoverRing(Objects.requireNonNullElse(without, List.of()), options),
                        () -> "The ring has a quorum again.");
    }
}
