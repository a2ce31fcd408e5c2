package dev.holdfast.cli.local;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where everything of a local cluster is. */
public record DataDirectory(Path root) {
    static final int MAX_NODES = 32;

    private static final String PROCESS_SUFFIX = ".process.json";
    private static final Pattern NODE = Pattern.compile("node-([1-9]\\d?)");

    public DataDirectory {
        root = root.toAbsolutePath();
    }

    public static DataDirectory standard(Context context) {
        return new DataDirectory(context.xdgDirectory("XDG_DATA_HOME", ".local/share"));
    }

    public Path adminToken() {
        return root.resolve("admin.token");
    }

    public Path logs() {
        return root.resolve("logs");
    }

    public Path nodes() {
        return root.resolve("nodes");
    }

    public Path node(NodeName name) {
        return nodes().resolve(name.value());
    }

    /** An agent leaves this mark when it learns that its node was removed. */
    boolean wasRemoved(NodeName name) {
        return Files.exists(node(name).resolve("removed.json"));
    }

    Path postgres() {
        return root.resolve("postgres");
    }

    Path serverLock() {
        return root.resolve("server.lock");
    }

    /** What {@code up} keeps for itself. */
    Path up() {
        return root.resolve("up");
    }

    Path upLock() {
        return up().resolve("lock");
    }

    Path runningCluster() {
        return up().resolve("running.json");
    }

    Path nodeCapacity() {
        return up().resolve("node-capacity.json");
    }

    Path releases() {
        return up().resolve("releases.json");
    }

    /** The release that an added node starts with, unless that is the built-in one. */
    Path firstRelease(NodeName name) {
        return up().resolve(name + ".release.json");
    }

    Path joinToken() {
        return up().resolve("join.token");
    }

    Path log(String program) {
        return logs().resolve(program + ".log");
    }

    Path process(String program) {
        return up().resolve(program + PROCESS_SUFFIX);
    }

    List<Path> processes() {
        return StateFiles.list(up()).stream()
                .filter(file -> file.toString().endsWith(PROCESS_SUFFIX))
                .toList();
    }

    /** The highest node number that has ever run here, or 0. */
    int nodeCount() {
        return StateFiles.list(nodes()).stream()
                .map(node -> NODE.matcher(node.getFileName().toString()))
                .filter(Matcher::matches)
                .mapToInt(name -> Integer.parseInt(name.group(1)))
                .max()
                .orElse(0);
    }

    /**
     * A running {@code up} starts an agent for each node directory that appears. A number is never used twice, so a removed node's
     * directory stays as it is.
     */
    public NodeName addNode(@Nullable Version release) {
        while (true) {
            int number = nodeCount() + 1;
            if (number > MAX_NODES) {
                throw Failure.badInput(
                        "A local cluster has at most " + MAX_NODES + " nodes, counting those that were removed.");
            }
            NodeName name = new NodeName("node-" + number);
            if (release == null) {
                StateFiles.discard(firstRelease(name));
            } else {
                StateFiles.write(firstRelease(name), Json.write(release));
            }
            try {
                Files.createDirectory(node(name));
                return name;
            } catch (FileAlreadyExistsException e) {
                // Someone else has just taken that number.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
