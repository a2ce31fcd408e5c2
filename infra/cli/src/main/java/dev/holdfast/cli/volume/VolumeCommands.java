package dev.holdfast.cli.volume;

import dev.holdfast.api.client.Answers;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.TimeoutOption;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast volume}, with the commands that only read. */
@Command(
        name = "volume",
        aliases = {"volumes", "vol"},
        synopsisSubcommandLabel = "COMMAND",
        description = "Create, attach, watch and delete volumes.",
        footer = {
            "%nExamples:",
            "  holdfast volume create data --size 10Gi",
            "  holdfast volume attach data --node node-1",
            "  nbdcopy --flush disk.img \"$(holdfast volume uri data)\"",
            "  holdfast volume get data --watch"
        })
public record VolumeCommands(Context context)
        implements VolumeLifecycleCommands, VolumeCopyCommands, VolumeAttachmentCommands {

    @Command(
            name = "list",
            aliases = "ls",
            description = "List volumes.",
            footer = {"%nExample:", "  holdfast volume list -l 'team=search,tier!=cold' --watch"})
    void list(
            @Option(
                            names = {"-l", "--selector"},
                            paramLabel = "SELECTOR",
                            description = "Only those with these labels: k=v, k!=v, k, !k, k in (a,b), k notin (a,b).")
                    @Nullable
                    List<Selector> selectors,
            @Mixin ReadOptions options) {
        options.list(
                context, client -> Selector.select(selectors, client.volumes(), VolumeInfo::labels), VolumeText::table);
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show a volume, its replicas and its snapshots.",
            footer = {"%nExample:", "  holdfast volume get data --watch"})
    void get(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = {"-w", "--watch"},
                            description = "Then print a line for each change, with the progress of rebuilds.")
                    boolean watch,
            @Mixin ClientOptions options) {
        if (watch) {
            new VolumeWatch(context, options, name).printChanges();
        } else {
            Connection connection = options.connect(context);
            VolumeInfo volume = connection.call(client -> client.volume(name));
            options.output()
                    .show(
                            context.terminal(),
                            volume,
                            () -> VolumeText.describe(
                                    volume,
                                    connection.call(client -> client.snapshots().of(volume))));
        }
    }

    @Command(
            name = "uri",
            description = "Print an attached volume's NBD URI.",
            footer = {"%nExample:", "  nbdinfo \"$(holdfast volume uri data)\""})
    void uri(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Mixin ClientOptions options) {
        VolumeInfo volume = options.connect(context).call(client -> client.volume(name));
        String uri = VolumeText.uri(volume)
                .orElseThrow(() -> new Failure(
                        ExitCode.REFUSED,
                        "Volume " + name + " is " + Answers.word(volume.state())
                                + ", so it has no URI. Attach it with: holdfast volume attach " + name
                                + " --node NODE"));
        options.show(context, Map.of("uri", uri), uri);
    }

    @Command(
            name = "wait",
            description = "Wait until a volume is healthy, or in another condition.",
            footer = {"%nExample:", "  holdfast volume wait data --for detached --timeout 30s"})
    void waitFor(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = "--for",
                            paramLabel = "CONDITION",
                            defaultValue = "healthy",
                            description = "healthy (the default), degraded, faulted, attached, detached or deleted.")
                    WaitCondition condition,
            @Mixin TimeoutOption timeout,
            @Mixin ClientOptions options) {
        new VolumeWatch(context, options, name).await(condition, timeout.limit());
    }
}
