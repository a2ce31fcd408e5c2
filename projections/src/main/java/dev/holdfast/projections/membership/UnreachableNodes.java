package dev.holdfast.projections.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes that do not answer, each with the time at which that was recorded. */
public record UnreachableNodes(Map<NodeId, Instant> since) {
    public static final UnreachableNodes NONE = new UnreachableNodes(Map.of());

    public static UnreachableNodes among(Collection<NodeView> nodes) {
        return new UnreachableNodes(nodes.stream()
                .filter(node -> !node.reachable())
                .collect(Collectors.toUnmodifiableMap(
                        node -> node.node().id(), node -> requireNonNull(node.awaySince()))));
    }

    public boolean has(NodeRef node) {
        return since.containsKey(node.id());
    }

    public @Nullable Instant since(NodeRef node) {
        return since.get(node.id());
    }

    /** The nodes that have come or gone between the two. */
    public List<NodeId> changedFrom(UnreachableNodes earlier) {
        return Stream.concat(since.keySet().stream(), earlier.since.keySet().stream())
                .filter(node -> !Objects.equals(since.get(node), earlier.since.get(node)))
                .distinct()
                .toList();
    }
}
