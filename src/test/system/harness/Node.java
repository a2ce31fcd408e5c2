package system.harness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.NodeName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A node: its agent, and the storage processes and files that the agent keeps. */
public final class Node {
    private final Sandbox sandbox;
    private final NodeName name;
    private final List<String> command;
    private volatile Program program;

    Node(Sandbox sandbox, NodeName name, List<String> command) {
        this.sandbox = sandbox;
        this.name = name;
        this.command = List.copyOf(command);
    }

    public NodeName name() {
        return name;
    }

    /** What its agent signs in with. */
    public String credential() {
        return Unchecked.get(() ->
                        Json.MAPPER.readTree(directory().resolve("node.json").toFile()))
                .required("credential")
                .asText();
    }

    public Path directory() {
        return sandbox.root().resolve(name.value());
    }

    /** Starts the agent unless it is running. It takes orders a moment later. */
    public void start() {
        if (!isRunning()) {
            program = sandbox.startService(name.value(), command, Map.of());
        }
    }

    /** Starts another agent with this one's flags, but on that data directory. */
    public Program startOn(Path otherDirectory) {
        return sandbox.start(command.stream()
                .map(word -> word.equals(directory().toString()) ? otherDirectory.toString() : word)
                .toList());
    }

    /** All that its agents have printed. */
    public String log() {
        return program.output();
    }

    /** Kills the agent alone. Its storage processes go on. */
    public void kill() {
        program.kill();
    }

    /** Kills the agent and every storage process, as a power cut would. */
    public void powerOff() {
        kill();
        storageProcesses().forEach(Pid::kill);
    }

    public boolean isRunning() {
        return program != null && program.isAlive();
    }

    void requireRunning() {
        program.requireAlive();
    }

    public Pid agent() {
        return program.pid().orElseThrow();
    }

    /** Waits for it, since the agent replaces one that has died. */
    public Pid replicaServer() {
        return Await.present(
                name + "'s replica server",
                () -> Pid.in(directory().resolve("replica-server.pid")).filter(pid -> pid.worksIn(directory())));
    }

    /** The node's engine, if it is running. */
    public Optional<Pid> engine() {
        return Pid.in(directory().resolve("engine.pid")).filter(pid -> pid.worksIn(directory()));
    }

    /** Its agent's backup workers. */
    public List<Pid> workers() {
        return ProcessHandle.of(agent().value()).stream()
                .flatMap(ProcessHandle::children)
                .filter(child -> child.info().arguments().stream()
                        .flatMap(Stream::of)
                        .anyMatch(word -> word.endsWith(".WorkerMain")))
                .flatMap(child -> Pid.of(child.pid()).stream())
                .toList();
    }

    public Optional<Pid> frontend(AttachmentId attachment) {
        return process(record(attachment).path("frontend"));
    }

    /** The replica server, the engine and the frontends, found without the agent's records. */
    public List<Pid> storageProcesses() {
        return sandbox.processes().stream()
                .filter(pid -> pid.worksIn(directory()))
                .toList();
    }

    /** The directory of every replica on the node's disks. */
    public List<Path> replicas() {
        return onDisks("replicas");
    }

    /** The layer that takes the replica's writes, if the replica is here. */
    public Optional<Path> topLayer(ReplicaId replica) {
        return replicas().stream()
                .filter(path -> path.endsWith(replica.value()))
                .findFirst()
                .map(path -> {
                    JsonNode layers = json(path.resolve("replica.json")).path("layers");
                    return path.resolve(layers.path(layers.size() - 1).asText());
                });
    }

    List<Path> onDisks(String folder) {
        Stream<Path> named = IntStream.range(1, command.size())
                .filter(index -> command.get(index - 1).equals("--disk"))
                .mapToObj(index -> Path.of(command.get(index)));
        return Stream.concat(FileTree.children(directory().resolve("disks")).stream(), named)
                .flatMap(disk -> FileTree.children(disk.resolve(folder)).stream())
                .toList();
    }

    @Override
    public String toString() {
        return name.value();
    }

    private JsonNode record(AttachmentId attachment) {
        return json(directory().resolve("attachments/" + attachment + "/attachment.json"));
    }

    private static JsonNode json(Path file) {
        return Unchecked.get(() -> Json.MAPPER.readTree(FileTree.text(file)));
    }

    private static Optional<Pid> process(JsonNode id) {
        return Optional.of(
                        new Pid(id.path("pid").asLong(), id.path("startTicks").asLong()))
                .filter(Pid::isAlive);
    }
}
