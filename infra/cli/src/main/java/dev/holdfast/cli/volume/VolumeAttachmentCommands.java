package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.mount.FileSystemType;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code holdfast volume} that put one to use on a node. */
interface VolumeAttachmentCommands {
    Context context();

    @Command(
            name = "attach",
            description = "Serve a volume on a node, at an NBD URI.",
            footer = {"%nExample:", "  holdfast volume attach data --node node-1"})
    default void attach(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(names = "--node", required = true, paramLabel = "NODE", description = "Where to serve it.")
                    NodeName node,
            @Option(
                            names = "--replaces",
                            paramLabel = "ID",
                            description = "Fence this attachment, and move the volume from its node.")
                    @Nullable
                    AttachmentId replaces,
            @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).attach(node, replaces);
    }

    @Command(
            name = "detach",
            description = "Flush a volume, and any file system that is mounted on it, and stop serving it.",
            footer = {"%nExample:", "  holdfast volume detach data"})
    default void detach(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = "--attachment",
                            paramLabel = "ID",
                            description = "End only this attachment. Default: the current one.")
                    @Nullable
                    AttachmentId attachment,
            @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).detach(attachment);
    }

    @Command(
            name = "mount",
            description = "Attach a volume on this machine and mount it, as root. A blank one is formatted first.",
            footer = {"%nExample:", "  holdfast volume mount data /mnt/data --fs-type xfs --option noatime"})
    default void mount(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Parameters(paramLabel = "DIR", description = "Where to mount it. It is made if need be.") Path directory,
            @Option(names = "--node", paramLabel = "NODE", description = "Default: the one on this machine.") @Nullable
                    NodeName node,
            @Option(
                            names = {"-t", "--fs-type"},
                            paramLabel = "TYPE",
                            description = "ext4 or xfs. Default: the one that is there, or ext4.")
                    @Nullable
                    FileSystemType type,
            @Option(
                            names = {"-r", "--read-only"},
                            description = "Mount it read-only.")
                    boolean readOnly,
            @Option(names = "--option", paramLabel = "OPTION", description = "As for mount -o. May be repeated.")
                    @Nullable
                    List<String> flags,
            @Mixin ClientOptions options) {
        new VolumeMounts(context(), options)
                .mount(name, directory, node, type, readOnly, requireNonNullElse(flags, List.of()));
    }

    @Command(
            name = "unmount",
            aliases = "umount",
            description = "Unmount a volume and detach it.",
            footer = {"%nExample:", "  holdfast volume unmount /mnt/data"})
    default void unmount(
            @Parameters(paramLabel = "NAME|DIR", description = "The volume, or where it is mounted.") String which,
            @Option(names = "--keep-attached", description = "Only unmount it, which needs no server.")
                    boolean keepAttached,
            @Mixin ClientOptions options) {
        new VolumeMounts(context(), options).unmount(which, keepAttached);
    }
}
