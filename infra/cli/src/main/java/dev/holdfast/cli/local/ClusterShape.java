package dev.holdfast.cli.local;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.stream.IntStream;

/** How many nodes a local cluster has, and how large they are. */
record ClusterShape(int nodes, Size nodeCapacity) {
    static final int MAX_NODES = 32;

    private static final int DEFAULT_NODES = 4;
    private static final Size DEFAULT_CAPACITY = Size.gibibytes(20);

    /** What is not asked for stays as the directory had it. A node that has run may hold replicas, so it always runs. */
    static ClusterShape of(ClusterRequest request) {
        int existing = request.directory().nodeCount();
        int nodes = requireNonNullElse(request.nodes(), existing == 0 ? DEFAULT_NODES : existing);
        Size earlier =
                StateFiles.read(request.directory().nodeCapacity(), Size.class).orElse(DEFAULT_CAPACITY);
        return new ClusterShape(Math.max(nodes, existing), requireNonNullElse(request.nodeCapacity(), earlier));
    }

    List<NodeName> nodeNames() {
        return IntStream.rangeClosed(1, nodes)
                .mapToObj(number -> new NodeName("node-" + number))
                .toList();
    }

    void rememberIn(DataDirectory directory) {
        StateFiles.write(directory.nodeCapacity(), Json.write(nodeCapacity));
    }
}
