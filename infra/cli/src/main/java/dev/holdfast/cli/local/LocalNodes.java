package dev.holdfast.cli.local;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** Adds a node to a running local cluster. Its {@code up} starts an agent for each node directory that appears. */
public final class LocalNodes {
    private LocalNodes() {}

    /** A number is never used twice, so a removed node's directory stays as it is. */
    public static NodeName add(DataDirectory directory, @Nullable Version release) {
        while (true) {
            int number = directory.nodeCount() + 1;
            if (number > ClusterSize.MAX_NODES) {
                throw Failure.badInput("A local cluster has at most " + ClusterSize.MAX_NODES
                        + " nodes, counting those that were removed.");
            }
            NodeName name = new NodeName("node-" + number);
            if (release == null) {
                StateFiles.discard(directory.firstRelease(name));
            } else {
                StateFiles.write(directory.firstRelease(name), Json.write(release));
            }
            try {
                Files.createDirectory(directory.node(name));
                return name;
            } catch (FileAlreadyExistsException e) {
                // Someone else has just taken that number.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
