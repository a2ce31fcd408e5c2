package dev.holdfast.server.agent;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.projections.membership.NodeView;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** All that is amiss on a node, from whichever of its reports shows it. */
@Singleton
public final class NodeDifferences {
    private final Inventories inventories;
    private final Measurements measurements;

    NodeDifferences(Inventories inventories, Measurements measurements) {
        this.inventories = inventories;
        this.measurements = measurements;
    }

    public List<NodeInfo.DifferenceInfo> of(NodeView node) {
        NodeId id = node.node().id();
        Stream<NodeInfo.DifferenceInfo> failing = measurements.failingOn(id).stream()
                .filter(unused -> node.reachable())
                .map(order -> new NodeInfo.DifferenceInfo(
                        "failing-order",
                        order.volumeId(),
                        null,
                        "The order " + order.order() + (order.operationId() == null ? "" : " of " + order.operationId())
                                + " has kept failing since " + order.since() + ": " + order.error(),
                        null));
        return Stream.of(inventories.differencesOf(id).stream(), failing)
                .flatMap(Function.identity())
                .toList();
    }
}
