package dev.holdfast.cli.volume;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.host.mount.FileSystemType;
import dev.holdfast.host.mount.MountException;
import dev.holdfast.host.mount.MountOptions;
import dev.holdfast.host.mount.MountSource;
import dev.holdfast.host.mount.MountedVolume;
import dev.holdfast.host.mount.Mounter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code volume mount} and {@code volume unmount}: an attachment on this machine, and a file system on it. */
record VolumeMounts(Context context, ClientOptions options) {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    void mount(
            VolumeName name,
            Path directory,
            @Nullable NodeName node,
            @Nullable FileSystemType type,
            boolean readOnly,
            List<String> flags) {
        withMounter(mounter -> {
            MountOptions how = new MountOptions(type, readOnly, flags);
            if (Files.exists(directory) && !Files.isDirectory(directory)) {
                throw Failure.badInput(directory + " is not a directory.");
            }
            Connection connection = options.connect(context);
            VolumeInfo before = connection.call(client -> client.volume(name));
            AttachRequest request = new AttachRequest(node == null ? localNode(connection, before) : node, null);
            change(connection, before.id(), (client, pinned) -> client.attach(name, request, pinned));
            VolumeInfo volume = connection.call(client -> client.volume(name));
            VolumeInfo.AttachmentInfo attachment = volume.attachment();
            if (!volume.id().equals(before.id()) || attachment == null || attachment.uri() == null) {
                throw new Failure(
                        ExitCode.REFUSED, "Volume " + name + " was detached before it could be mounted. Try again.");
            }
            MountSource source = new MountSource(name, volume.id(), attachment.id());
            try {
                mounter.mount(source, attachment.uri(), directory, how);
            } catch (MountException e) {
                if (before.attachment() == null
                        && e.kind() != MountException.Kind.BUSY
                        && !MountedVolume.opened().contains(source)) {
                    detach(connection, source);
                }
                throw e;
            }
            // In this order, so that an expansion at any moment is seen by the agent or here.
            mounter.requestGrowth(source);
            mounter.grow(volume.id(), directory).ifPresent(context.terminal()::note);
            report(source, "Mounted volume " + name + " at " + directory + ".");
        });
    }

    /** Unmounting needs no server, so it comes first. */
    void unmount(String nameOrDirectory, boolean keepAttached) {
        Optional<MountedVolume> mounted = find(nameOrDirectory);
        MountSource source = mounted.map(MountedVolume::source).orElseGet(() -> halfMounted(nameOrDirectory));
        Path directory = mounted.map(found -> found.mount().point()).orElse(null);
        withMounter(mounter -> mounter.unmount(source.volume(), directory));
        report(source, keepAttached ? unmounted(source) : detachUnmounted(source));
    }

    /** Returns what happened. The mount may have outlived its attachment, and even its volume. */
    private String detachUnmounted(MountSource source) {
        try {
            Connection connection = options.connect(context);
            OperationInfo detach = detach(connection, source);
            DetachOutcome outcome = DetachOutcome.of(connection, source.name(), source.attachment(), detach.id());
            return outcome == DetachOutcome.CLEAN
                    ? "Unmounted and detached volume " + source.name() + "."
                    : unmounted(source) + " " + outcome.describe(source.name(), source.attachment());
        } catch (ProblemException e) {
            if (e.problem().is(RefusalCode.VOLUME_NOT_FOUND) || e.problem().is(RefusalCode.PRECONDITION_FAILED)) {
                return unmounted(source) + " Nothing was detached: that volume has been deleted.";
            }
            throw e;
        } catch (Failure e) {
            throw new Failure(
                    e.exitCode(),
                    "Volume " + source.name() + " is unmounted, but may still be attached. " + e.getMessage());
        }
    }

    private static String unmounted(MountSource source) {
        return "Unmounted volume " + source.name() + ".";
    }

    private static Optional<MountedVolume> find(String nameOrDirectory) {
        if (nameOrDirectory.isBlank()) {
            throw Failure.badInput("The name is empty.");
        }
        List<MountedVolume> matches = MountedVolume.all().stream()
                .filter(mounted -> mounted.isAt(Path.of(nameOrDirectory))
                        || mounted.source().name().value().equalsIgnoreCase(nameOrDirectory.strip()))
                .toList();
        if (matches.size() > 1) {
            throw Failure.badInput(Refusal.quote(nameOrDirectory) + " could mean "
                    + matches.stream()
                            .map(each ->
                                    each.source().name() + " at " + each.mount().point())
                            .collect(joining(" or "))
                    + ". Give the whole path.");
        }
        return matches.stream().findFirst();
    }

    /** A device without a mount, as plain {@code umount} leaves it. */
    private static MountSource halfMounted(String name) {
        return MountedVolume.opened().stream()
                .filter(source -> source.name().value().equalsIgnoreCase(name.strip()))
                .findFirst()
                .orElseThrow(() -> new Failure(
                        ExitCode.NOT_FOUND,
                        Refusal.quote(name) + " is neither a mounted volume nor the directory of one."));
    }

    /** The node that it is attached to, or else one whose disks are here. Under {@code holdfast up} that is any. */
    private static NodeName localNode(Connection connection, VolumeInfo volume) {
        VolumeInfo.AttachmentInfo attachment = volume.attachment();
        if (attachment != null) {
            return attachment.node();
        } else if (volume.kind() == VolumeKind.LOCAL && !volume.replicas().isEmpty()) {
            return volume.replicas().get(0).node();
        }
        return connection.call(HoldfastClient::nodes).stream()
                .filter(node -> node.reachable() && node.disks().stream().anyMatch(VolumeMounts::isHere))
                .map(NodeInfo::name)
                .min(Comparator.comparing(node -> volume.replicas().stream()
                        .noneMatch(replica -> replica.node().equals(node))))
                .orElseThrow(() -> Failure.badInput(
                        "No reachable node has its disks on this machine. Start its agent, or name it with --node."));
    }

    private static boolean isHere(NodeInfo.DiskInfo disk) {
        try {
            return disk.path() != null
                    && Files.readString(Path.of(disk.path(), "disk.json"), ISO_8859_1)
                            .contains(disk.id().value());
        } catch (IOException e) {
            return false;
        }
    }

    private static OperationInfo detach(Connection connection, MountSource source) {
        DetachRequest request = new DetachRequest(source.attachment());
        return change(connection, source.volume(), (client, pinned) -> client.detach(source.name(), request, pinned));
    }

    private static OperationInfo change(
            Connection connection, VolumeId volume, BiFunction<HoldfastClient, ChangeOptions, OperationInfo> request) {
        ChangeOptions pinned = new ChangeOptions(TIMEOUT, UUID.randomUUID().toString(), null, null).pinnedTo(volume);
        OperationInfo operation = connection.call(client -> request.apply(client, pinned));
        if (operation.state() != OperationState.SUCCEEDED) {
            Reason reason = operation.reason();
            throw new Failure(
                    reason == null ? ExitCode.TIMED_OUT : ExitCode.FAILED,
                    "The " + Answers.word(operation.kind()) + " of " + operation.target()
                            + (reason == null ? " has not ended." : " did not succeed: " + reason.detail())
                            + " See: holdfast operation get " + operation.id());
        }
        return operation;
    }

    private void report(MountSource source, String text) {
        Map<String, Object> fields =
                Map.of("name", source.name(), "id", source.volume(), "attachmentId", source.attachment());
        options.show(context, new TreeMap<>(fields), text);
    }

    private void withMounter(Consumer<Mounter> work) {
        try (Mounter mounter =
                new Mounter(Path.of(context.variable("HOLDFAST_MOUNT_DIR").orElse(Mounter.DEFAULT_DIRECTORY)))) {
            work.accept(mounter);
        } catch (MountException e) {
            ExitCode code =
                    switch (e.kind()) {
                        case INVALID -> ExitCode.BAD_INPUT;
                        case BUSY, OCCUPIED, NOT_READY -> ExitCode.REFUSED;
                        case FAILED -> ExitCode.FAILED;
                    };
            throw new Failure(code, String.valueOf(e.getMessage()));
        }
    }
}
