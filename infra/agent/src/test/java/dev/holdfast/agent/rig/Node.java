package dev.holdfast.agent.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.NodeIdentity;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.EngineMain;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A real agent process and its data directory. */
public final class Node {
    public final NodeName name;
    public final Path directory;
    public final Map<String, String> environment = new HashMap<>();

    private final StandInServer server;
    private List<String> options;
    private Process agent;

    Node(StandInServer server, String name, Path directory, List<String> options) {
        this.server = server;
        this.name = new NodeName(name);
        this.directory = directory;
        this.options = options;
    }

    public Node start() throws IOException {
        server.forgetHello(name);
        List<String> command = Programs.agent(
                "--name=" + name,
                "--data-dir=" + directory,
                "--server=" + server.url(),
                "--parent-pid=" + ProcessHandle.current().pid());
        command.addAll(options);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("HOLDFAST_ENGINE_JAVA_OPTS", String.join(" ", Programs.QUICK_START));
        builder.environment().putAll(environment);
        agent = builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .start();
        return this;
    }

    public Node awaitReady() {
        Programs.eventually().until(() -> server.helloOf(name) != null || !agent.isAlive());
        assertThat(server.helloOf(name)).as(this::output).isNotNull();
        return this;
    }

    public void kill() {
        Programs.answerOf(agent.destroyForcibly().onExit());
    }

    public void terminate() {
        agent.destroy();
        Programs.answerOf(agent.onExit());
    }

    public void restart() throws IOException {
        kill();
        start().awaitReady();
    }

    public void restartWith(String... other) throws IOException {
        options = List.of(other);
        restart();
    }

    public List<DiskId> disks() {
        return server.helloOf(name).disks().stream().map(Disk::id).toList();
    }

    public Inventory awaitInventory(Predicate<Inventory> wanted) {
        return Programs.eventually()
                .until(() -> server.inventoryOf(name), found -> found != null && wanted.test(found));
    }

    public CompletableFuture<Outcome> send(Order order) {
        return server.send(name, server.idOf(name), order);
    }

    public Outcome order(Order order) {
        return Programs.answerOf(send(order));
    }

    public DiskId disk() {
        return server.helloOf(name).disks().get(0).id();
    }

    public Size capacity() {
        return server.helloOf(name).disks().get(0).capacityBytes();
    }

    public Path directoryOf(ReplicaId replica) {
        return directory.resolve("disks/" + disk() + "/replicas/" + replica);
    }

    public ProcessId replicaServer() throws IOException {
        return ProcessId.of(Long.parseLong(Files.readString(directory.resolve("replica-server.pid"))
                        .strip()))
                .orElseThrow();
    }

    /** Waits for it, since the agent replaces one that has died. */
    public ProcessId engine() {
        return Programs.eventually()
                .until(() -> processes(EngineMain.class.getName()), found -> found.size() == 1)
                .get(0);
    }

    /** Kills the replica server, and waits until the agent has started another. */
    public void crashReplicaServer() throws IOException {
        ProcessId old = replicaServer();
        old.kill();
        Programs.eventually().ignoreExceptions().until(() -> !replicaServer().equals(old));
    }

    /** Those that run in this node's directory and have {@code word} in their command line. */
    public List<ProcessId> processes(String word) {
        return ProcessHandle.allProcesses()
                .filter(process -> runsHere(process.pid(), word))
                .flatMap(process -> ProcessId.of(process.pid()).stream())
                .toList();
    }

    public String output() {
        try {
            return Files.readString(log());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void destroy() throws IOException {
        kill();
        for (ProcessId process : processes("")) {
            process.kill();
        }
        Optional<NodeIdentity> identity = StateFile.read(directory.resolve("node.json"), NodeIdentity.class);
        if (identity.isPresent()) {
            try (DataDirectory data = DataDirectory.lock(directory)) {
                Directories.remove(
                        SocketDirectory.open(data, identity.get().nodeId()).path());
            }
        }
    }

    private boolean runsHere(long pid, String word) {
        Path proc = Path.of("/proc", Long.toString(pid));
        try {
            return Files.readSymbolicLink(proc.resolve("cwd")).startsWith(directory.toRealPath())
                    && Files.readString(proc.resolve("cmdline"), ISO_8859_1).contains(word);
        } catch (IOException e) {
            return false;
        }
    }

    private Path log() {
        return directory.resolveSibling(name + ".log");
    }
}
