package dev.holdfast.cli.local;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How many nodes a local cluster has, and how large they are. */
record ClusterSize(int nodes, Size nodeCapacity, @Nullable String releases) {
    private static final int DEFAULT_NODES = 4;
    private static final Size DEFAULT_CAPACITY = Size.gibibytes(20);

    /** What is not asked for stays as the directory had it. A node that has run may hold replicas, so it always runs. */
    static ClusterSize of(ClusterRequest request) {
        int existing = request.directory().nodeCount();
        int nodes = requireNonNullElse(request.nodes(), existing == 0 ? DEFAULT_NODES : existing);
        Size earlier =
                StateFiles.read(request.directory().nodeCapacity(), Size.class).orElse(DEFAULT_CAPACITY);
        return new ClusterSize(
                Math.max(nodes, existing),
                requireNonNullElse(request.nodeCapacity(), earlier),
                request.releases() != null
                        ? request.releases().toString()
                        : StateFiles.read(request.directory().releases(), String.class)
                                .orElse(null));
    }

    /** With those that were added since, and without those that were removed. */
    List<NodeName> nodeNames(DataDirectory directory) {
        return IntStream.rangeClosed(1, Math.max(nodes, directory.nodeCount()))
                .mapToObj(number -> new NodeName("node-" + number))
                .filter(name -> !directory.wasRemoved(name))
                .toList();
    }

    void rememberIn(DataDirectory directory) {
        StateFiles.write(directory.nodeCapacity(), Json.write(nodeCapacity));
        if (releases != null) {
            StateFiles.write(directory.releases(), Json.write(releases));
        }
    }
}
