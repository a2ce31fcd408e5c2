package dev.holdfast.agent;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.attachment.Attachments;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.keys.KeyFiles;
import dev.holdfast.agent.replica.ReplicaServer;
import dev.holdfast.agent.replica.ReplicaShutdown;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.DiskSetup;
import dev.holdfast.agent.store.NodeIdentity;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.host.mount.AttachmentMounts;
import dev.holdfast.host.mount.MountException;
import dev.holdfast.host.mount.MountSource;
import dev.holdfast.host.mount.MountedVolume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Stops the storage processes of nodes whose agents have been stopped.
 *
 * <p>An engine's flush needs the replica servers of other nodes, so every node's volumes are unmounted and its
 * attachments stopped before any node's replica server. Trouble with one node does not keep the others running.
 */
@Command(
        name = "stop-storage",
        description =
                "Unmounts the volumes of nodes whose agents are stopped, and flushes and stops their storage processes.",
        footer = {
            "%nExamples:",
            "  holdfast agent stop-storage /var/lib/holdfast",
            "  holdfast agent --config /etc/holdfast/agent.conf stop-storage"
        })
final class StopStorage implements Callable<Integer> {
    @Parameters(
            paramLabel = "DIR",
            arity = "0..*",
            description = "The nodes' data directories. Default: the agent's --data-dir.")
    private List<Path> directories = new ArrayList<>();

    @Option(
            names = "--only-mounts",
            description =
                    "Only flush the mounted file systems and shut them down, for when the storage processes are about to be killed. The agents may be running.")
    private boolean onlyMounts;

    @CommandLine.ParentCommand
    private @Nullable AgentCommand agent;

    private final AtomicInteger exitCode = new AtomicInteger();

    private record Node(DataDirectory data, ClusterId cluster, NodeId id, SocketDirectory sockets) {}

    @Override
    public Integer call() {
        List<Path> roots = (directories.isEmpty()
                        ? Stream.of(requireNonNull(agent).dataDirectory())
                        : directories.stream())
                .map(path -> path.toAbsolutePath().normalize())
                .distinct()
                .toList();
        List<String> troubles =
                onlyMounts ? forMounts(roots, mounts -> mounts.shutDown(written -> {})) : stopAll(roots);
        troubles.forEach(trouble -> exitCode.set(Main.complain(trouble)));
        return exitCode.get();
    }

    /** Returns what could not be unmounted. Stopping its attachment flushes that too. */
    private List<String> stopAll(List<Path> roots) {
        List<Node> nodes = roots.stream().flatMap(path -> open(path).stream()).toList();
        List<String> stillMounted =
                forMounts(nodes.stream().map(node -> node.data().root()).toList(), AttachmentMounts::unmount);
        List<Boolean> parked = Threads.inParallel(nodes, node -> attempt(node, StopStorage::stopAttachments));
        Threads.inParallel(nodes, node -> attempt(node, StopStorage::stopReplicas));
        for (int i = 0; i < nodes.size(); i++) {
            if (parked.get(i)) {
                attempt(nodes.get(i), node -> Directories.remove(node.sockets().path()));
            }
        }
        return stillMounted.stream()
                .map(why ->
                        "The storage was stopped under a mount, which has to be unmounted with 'holdfast volume unmount'. "
                                + why)
                .toList();
    }

    /** Returns what went wrong. It goes by the names of the attachments' directories, for which it needs no lock. */
    private static List<String> forMounts(List<Path> roots, Consumer<AttachmentMounts> work) {
        List<AttachmentId> attachments = MountedVolume.opened().stream()
                .map(MountSource::attachment)
                .distinct()
                .filter(id -> roots.stream().anyMatch(root -> Files.isDirectory(root.resolve("attachments/" + id))))
                .toList();
        return Threads.inParallel(attachments, id -> {
                    try {
                        work.accept(new AttachmentMounts(id));
                        return Optional.<String>empty();
                    } catch (MountException e) {
                        return Optional.ofNullable(e.getMessage());
                    }
                })
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** A node that never joined has started nothing. */
    private Optional<Node> open(Path directory) {
        try {
            if (!Files.isDirectory(directory)) {
                throw new UnusableException(directory + " is not a data directory.");
            }
            DataDirectory data = DataDirectory.lock(directory);
            NodeIdentity identity =
                    StateFile.read(data.identity(), NodeIdentity.class).orElse(null);
            if (identity == null || identity.clusterId() == null) {
                return Optional.empty();
            }
            return Optional.of(new Node(
                    data, identity.clusterId(), identity.nodeId(), SocketDirectory.open(data, identity.nodeId())));
        } catch (IOException | RuntimeException e) {
            exitCode.set(Main.complain(Log.describe(e)));
            return Optional.empty();
        }
    }

    private static void stopAttachments(Node node) throws IOException {
        Files.deleteIfExists(node.data().agentPid());
        EngineProcesses engines = new EngineProcesses(node.data(), node.sockets(), Main.version());
        boolean parked = new Attachments(node.data(), node.sockets(), engines).parkAll();
        engines.stop();
        if (!parked) {
            throw new IOException("Not every attachment could be stopped.");
        }
    }

    private static void stopReplicas(Node node) throws IOException {
        ReplicaServer server = new ReplicaServer(
                node.data(), node.sockets(), new KeyFiles(node.data().root(), node.id()));
        try {
            ReplicaShutdown.flushAll(server, new DiskSetup(node.data(), node.cluster(), node.id()).reopen());
        } finally {
            server.stop();
        }
    }

    private boolean attempt(Node node, IOConsumer<Node> phase) {
        try {
            phase.accept(node);
            return true;
        } catch (IOException | RuntimeException e) {
            exitCode.set(Main.complain(node.data().root() + ": " + Log.describe(e)));
            return false;
        }
    }
}
