package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Assignment;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code holdfast volume} that create, change, repair and delete one. */
interface VolumeLifecycleCommands {
    Context context();

    @Command(
            name = "create",
            description = "Create a volume. A name that is taken is refused.",
            footer = {"%nExample:", "  holdfast volume create data --size 10Gi --replicas 2 --label team=search"})
    default void create(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Mixin NewVolumeOptions wanted,
            @Option(
                            names = "--from",
                            paramLabel = "VOLUME[@SNAPSHOT]",
                            description = "Make it a copy of this, as volume clone does.")
                    @Nullable
                    VolumeReference from,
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
        if (from == null) {
            VolumeRequest request = wanted.blank().placed(kind, node);
            new VolumeChanges(name, flags.begin(context())).create(request);
        } else {
            wanted.cloneOf(from, name, kind, node, flags.begin(context()));
        }
    }

    @Command(
            name = "expand",
            aliases = "resize",
            description = "Make a volume larger. A mounted file system grows with it.",
            footer = {
                "%nExamples:",
                "  holdfast volume expand data --size 20Gi",
                "  holdfast volume expand data --withdraw"
            })
    default void expand(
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
            new VolumeChanges(name, flags.begin(context())).withdrawExpansion();
        } else {
            new VolumeChanges(name, flags.begin(context())).expand(size);
        }
    }

    @Command(
            name = "update",
            description = "Change a volume's replica count, node tags, labels or limits. What is not named stays.",
            footer = {
                "%nExamples:",
                "  holdfast volume update data --replicas 2 --label tier=cold --remove-label team",
                "  holdfast volume update data --limit-iops 500 --limit-bytes-per-second 50Mi"
            })
    default void update(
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
            @Mixin LimitOptions limits,
            @Mixin ChangeFlags flags) {
        if (anyNode && nodeTags != null) {
            throw Failure.badInput("Give --node-tag or --no-node-tags, not both.");
        }
        List<Tag> tags = anyNode ? List.of() : nodeTags;
        if (replicas == null && labels == null && removed == null && tags == null && !limits.given()) {
            throw Failure.badInput(
                    "There is nothing to update. Give --replicas, --node-tag, --label, --remove-label, --limit-iops or --limit-bytes-per-second.");
        }
        new VolumeChanges(name, flags.begin(context()))
                .update(
                        new VolumeRequest(null, replicas, null, tags),
                        requireNonNullElse(labels, List.of()),
                        requireNonNullElse(removed, List.of()),
                        limits);
    }

    @Command(
            name = "promote",
            description = "Have a standby follow the newest backup, and make it an ordinary volume.",
            footer = {"%nExample:", "  holdfast volume promote data"})
    default void promote(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(names = "--force", description = "Go on from the backup that it holds, as when its target is lost.")
                    boolean force,
            @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).promote(force);
    }

    @Command(
            name = "delete",
            aliases = "rm",
            description = "Delete a volume and all its data.",
            footer = {"%nExample:", "  holdfast volume delete data --reason 'project ended'"})
    default void delete(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name, @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).delete();
    }

    @Command(
            name = "remove-replica",
            description = "Delete one replica. Holdfast then rebuilds another.",
            footer = {"%nExample:", "  holdfast volume remove-replica data node-2 && holdfast volume wait data"})
    default void removeReplica(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Parameters(paramLabel = "REPLICA", description = "The replica's ID, or the name of its node.")
                    String replica,
            @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).removeReplica(replica);
    }

    @Command(
            name = "scrub",
            description = "Check a volume's replicas and snapshots, and mend what is damaged.",
            footer = {"%nExamples:", "  holdfast volume scrub data", "  holdfast volume scrub data --prefer node-2"})
    default void scrub(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Option(
                            names = "--prefer",
                            paramLabel = "REPLICA",
                            description =
                                    "Where nothing shows which copy is right, overwrite the others with this one. Give its ID, or its node's name.")
                    @Nullable
                    String prefer,
            @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).scrub(prefer);
    }

    @Command(
            name = "salvage",
            description = "Go on from an out-of-date replica of a faulted volume. This loses writes.",
            footer = {
                "%nExamples:",
                "  holdfast volume salvage data node-2",
                "  holdfast volume salvage data node-2 --accept-loss"
            })
    default void salvage(
            @Parameters(paramLabel = "NAME", description = "The volume.") VolumeName name,
            @Parameters(paramLabel = "REPLICA", description = "The replica's ID, or the name of its node.")
                    String replica,
            @Option(names = "--accept-loss", description = "Do it. Without this, it only says what may be lost.")
                    boolean acceptLoss,
            @Mixin ChangeFlags flags) {
        new VolumeChanges(name, flags.begin(context())).salvage(replica, acceptLoss);
    }
}
