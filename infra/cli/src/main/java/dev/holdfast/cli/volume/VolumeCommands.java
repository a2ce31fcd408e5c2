package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.VolumeInfo;
import dev.holdfast.api.http.VolumeRequest;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.image.ImageFormat;
import dev.holdfast.cli.image.ImageTransfers;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.operation.Timeout;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.snapshot.Reference;
import dev.holdfast.cli.snapshot.SnapshotCommands;
import dev.holdfast.cli.text.Assignment;
import dev.holdfast.cli.text.Selector;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.host.mount.FileSystemType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast volume}: its grammar and its help. */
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
public final class VolumeCommands {
    private final Context context;

    public VolumeCommands(Context context) {
        this.context = context;
    }

    @Command(
            name = "create",
            description = "Create a volume. A name that is taken is refused.",
            footer = {"%nExample:", "  holdfast volume create data --size 10Gi --replicas 2 --label team=search"})
    void create(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = "--size",
                            paramLabel = "SIZE",
                            description =
                                    "Bytes, or a quantity such as 512Mi or 10Gi. Required, unless --from is given.")
                    @Nullable
                    Size size,
            @Option(
                            names = "--from",
                            paramLabel = "VOLUME[@SNAPSHOT]",
                            description = "Make it a copy of this, as volume clone does.")
                    @Nullable
                    Reference from,
            @Option(
                            names = "--replicas",
                            paramLabel = "N",
                            description = "Copies, each on its own node. Default: 3, or as the original.")
                    @Nullable
                    Integer replicas,
            @Option(
                            names = {"-l", "--label"},
                            paramLabel = "KEY=VALUE",
                            description = "A label. May be repeated.")
                    @Nullable
                    List<Assignment> labels,
            @Option(
                            names = "--node-tag",
                            paramLabel = "TAG",
                            split = ",",
                            description = "Place replicas only on nodes with this tag. May be repeated.")
                    @Nullable
                    List<Tag> nodeTags,
            @Option(
                            names = "--kind",
                            paramLabel = "replicated|local",
                            description =
                                    "A local volume is a dataset in one node's ZFS pool. Default: replicated, or as the original.")
                    @Nullable
                    VolumeKind kind,
            @Option(
                            names = "--node",
                            paramLabel = "NODE",
                            description = "The node of a local volume. Default: the one whose pool has the most room.")
                    @Nullable
                    NodeName node,
            @Mixin ChangeFlags flags) {
        if (from != null) {
            new NewVolume(size, replicas, labels, nodeTags).cloneOf(from, name, kind, node, flags.begin(context));
        } else if (size == null) {
            throw Failure.badInput("Give the volume's size, such as --size 10Gi, or what to copy with --from.");
        } else {
            Map<String, String> all = VolumeChanges.edited(Map.of(), requireNonNullElse(labels, List.of()), List.of());
            changes(name, flags).create(new VolumeRequest(size, replicas, all, nodeTags).placed(kind, node));
        }
    }

    @Command(
            name = "clone",
            description = "Copy a volume, as it is or at a snapshot, into a new one that is independent of it.",
            footer = {
                "%nExamples:",
                "  holdfast volume clone data data-test --replicas 1",
                "  holdfast volume clone data@monday data-again --size 20Gi"
            })
    void copy(
            @Parameters(paramLabel = "SOURCE[@SNAPSHOT]", description = "What to copy. It may be attached.")
                    Reference source,
            @Parameters(paramLabel = "NEW", description = "The new volume.") VolumeName name,
            @Mixin NewVolume wanted,
            @Mixin ChangeFlags flags) {
        wanted.cloneOf(source, name, flags.begin(context));
    }

    @Command(
            name = "import",
            description = "Create a volume from a raw or qcow2 image, or from a block device.",
            footer = {
                "%nExamples:",
                "  holdfast volume import data disk.qcow2",
                "  holdfast volume import data /dev/longhorn/pvc-1 --format raw --size 20Gi"
            })
    void importImage(
            @Parameters(paramLabel = "NAME", description = "The new volume.") VolumeName name,
            @Parameters(paramLabel = "FILE", description = "The image. It can name no backing or data file.") Path file,
            @Option(
                            names = {"-f", "--format"},
                            paramLabel = "FORMAT",
                            description = "raw or qcow2. Default: by its header.")
                    @Nullable
                    ImageFormat format,
            @Mixin NewVolume wanted,
            @Mixin ChangeFlags flags)
            throws IOException {
        new ImageTransfers(context, flags).importImage(name, file, format, wanted);
    }

    @Command(
            name = "export",
            description = "Write a volume, as it is or at a snapshot, to a sparse image file.",
            footer = {
                "%nExamples:",
                "  holdfast volume export data@monday monday.qcow2",
                "  holdfast volume export data latest.img --format raw --force"
            })
    void export(
            @Parameters(paramLabel = "NAME[@SNAPSHOT]", description = "What to write. It may be attached.")
                    Reference source,
            @Parameters(paramLabel = "FILE", description = "It appears only once it is whole.") Path file,
            @Option(
                            names = {"-f", "--format"},
                            paramLabel = "FORMAT",
                            description = "raw or qcow2. Default: qcow2 if FILE ends in .qcow2, or else raw.")
                    @Nullable
                    ImageFormat format,
            @Option(
                            names = {"--force", "--overwrite"},
                            description = "Replace FILE if it exists.")
                    boolean replace,
            @Mixin ChangeFlags flags)
            throws IOException {
        new ImageTransfers(context, flags).export(source, file, format, replace);
    }

    @Command(
            name = "expand",
            aliases = "resize",
            description = "Make a volume larger. An attached client sees the new size at its next attach.",
            footer = {
                "%nExamples:",
                "  holdfast volume expand data --size 20Gi",
                "  holdfast volume expand data --withdraw"
            })
    void expand(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(names = "--size", paramLabel = "SIZE", description = "The size that it is to have, such as 20Gi.")
                    @Nullable
                    Size size,
            @Option(names = "--withdraw", description = "Give up an expansion that has not come about.")
                    boolean withdraw,
            @Mixin ChangeFlags flags) {
        if (withdraw == (size != null)) {
            throw Failure.badInput("Give either --size or --withdraw.");
        } else if (size == null) {
            changes(name, flags).withdrawExpansion();
        } else {
            changes(name, flags).expand(size);
        }
    }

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
                                    volume, connection.call(client -> SnapshotCommands.of(client, volume))));
        }
    }

    @Command(
            name = "update",
            description = "Change a volume's replica count, node tags or labels. Other labels stay.",
            footer = {"%nExample:", "  holdfast volume update data --replicas 2 --label tier=cold --remove-label team"})
    void update(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(names = "--replicas", paramLabel = "N", description = "The new number of copies.") @Nullable
                    Integer replicas,
            @Option(
                            names = {"-l", "--label"},
                            paramLabel = "KEY=VALUE",
                            description = "A label to set. May be repeated.")
                    @Nullable
                    List<Assignment> labels,
            @Option(names = "--remove-label", paramLabel = "KEY", description = "A label to remove. May be repeated.")
                    @Nullable
                    List<String> removed,
            @Option(
                            names = "--node-tag",
                            paramLabel = "TAG",
                            split = ",",
                            description =
                                    "The tags that the nodes of new replicas must have, in place of the old ones. May be repeated.")
                    @Nullable
                    List<Tag> nodeTags,
            @Option(names = "--no-node-tags", description = "Let new replicas go to any node.") boolean anyNode,
            @Mixin ChangeFlags flags) {
        if (anyNode && nodeTags != null) {
            throw Failure.badInput("Give --node-tag or --no-node-tags, not both.");
        }
        List<Tag> tags = anyNode ? List.of() : nodeTags;
        if (replicas == null && labels == null && removed == null && tags == null) {
            throw Failure.badInput(
                    "There is nothing to update. Give --replicas, --node-tag, --label or --remove-label.");
        }
        changes(name, flags)
                .update(replicas, requireNonNullElse(labels, List.of()), requireNonNullElse(removed, List.of()), tags);
    }

    @Command(
            name = "delete",
            aliases = "rm",
            description = "Delete a volume and all its data.",
            footer = {"%nExample:", "  holdfast volume delete data --reason 'project ended'"})
    void delete(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name, @Mixin ChangeFlags flags) {
        changes(name, flags).delete();
    }

    @Command(
            name = "attach",
            description = "Serve a volume on a node, at an NBD URI.",
            footer = {"%nExample:", "  holdfast volume attach data --node node-1"})
    void attach(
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
        changes(name, flags).attach(node, replaces);
    }

    @Command(
            name = "detach",
            description = "Flush a volume, and any file system that is mounted on it, and stop serving it.",
            footer = {"%nExample:", "  holdfast volume detach data"})
    void detach(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = "--attachment",
                            paramLabel = "ID",
                            description = "End only this attachment. Default: the current one.")
                    @Nullable
                    AttachmentId attachment,
            @Mixin ChangeFlags flags) {
        changes(name, flags).detach(attachment);
    }

    @Command(
            name = "mount",
            description = "Attach a volume on this machine and mount it, as root. A blank one is formatted first.",
            footer = {"%nExample:", "  holdfast volume mount data /mnt/data --fs-type xfs --option noatime"})
    void mount(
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
        new VolumeMounts(context, options)
                .mount(name, directory, node, type, readOnly, requireNonNullElse(flags, List.of()));
    }

    @Command(
            name = "unmount",
            aliases = "umount",
            description = "Unmount a volume and detach it.",
            footer = {"%nExample:", "  holdfast volume unmount /mnt/data"})
    void unmount(
            @Parameters(paramLabel = "NAME|DIR", description = "The volume, or where it is mounted.") String which,
            @Option(names = "--keep-attached", description = "Only unmount it, which needs no server.")
                    boolean keepAttached,
            @Mixin ClientOptions options) {
        new VolumeMounts(context, options).unmount(which, keepAttached);
    }

    @Command(
            name = "remove-replica",
            description = "Delete one replica. Holdfast then rebuilds another.",
            footer = {"%nExample:", "  holdfast volume remove-replica data node-2 && holdfast volume wait data"})
    void removeReplica(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Parameters(paramLabel = "REPLICA", description = "The replica's ID, or the name of its node.")
                    String replica,
            @Mixin ChangeFlags flags) {
        changes(name, flags).removeReplica(replica);
    }

    @Command(
            name = "salvage",
            description = "Go on from an out-of-date replica of a faulted volume. This loses writes.",
            footer = {
                "%nExamples:",
                "  holdfast volume salvage data node-2",
                "  holdfast volume salvage data node-2 --accept-loss"
            })
    void salvage(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Parameters(paramLabel = "REPLICA", description = "The replica's ID, or the name of its node.")
                    String replica,
            @Option(names = "--accept-loss", description = "Do it. Without this, it only says what may be lost.")
                    boolean acceptLoss,
            @Mixin ChangeFlags flags) {
        changes(name, flags).salvage(replica, acceptLoss);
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
        options.output().show(context.terminal(), Map.of("uri", uri), () -> List.of(uri));
    }

    @Command(
            name = "wait",
            description = "Wait until a volume is healthy, or in another condition.",
            footer = {"%nExample:", "  holdfast volume wait data --for detached --timeout 30s"})
    void await(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = "--for",
                            paramLabel = "CONDITION",
                            defaultValue = "healthy",
                            description = "healthy (the default), degraded, faulted, attached, detached or deleted.")
                    Condition condition,
            @Mixin Timeout timeout,
            @Mixin ClientOptions options) {
        new VolumeWatch(context, options, name).await(condition, timeout.limit());
    }

    private VolumeChanges changes(VolumeName name, ChangeFlags flags) {
        return new VolumeChanges(name, flags.begin(context));
    }
}
