package dev.holdfast.server.runtime.node;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.projections.membership.NodeView;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** All that is amiss on a node, from whichever of its reports shows it. */
@Singleton
public record NodeDifferences(
        Inventories inventories, Measurements measurements, RunningAgents agents, Reclaims reclaims) {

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
        Stream<NodeInfo.DifferenceInfo> duplicate = agents.duplicateOf(id).stream()
                .map(refused -> ofNode(
                        "duplicate-agent",
                        "A second agent with this node's identity called from " + refused.address() + " at "
                                + refused.at()
                                + ", and was refused. Its data directory is a copy. Keep one of the two."));
        Stream<NodeInfo.DifferenceInfo> offer = reclaims.offerFor(id).stream()
                .map(waiting -> ofNode(
                        "reclaim-pending",
                        waiting.describe(node.node()) + " To take its replicas back, run: "
                                + waiting.command(node.node())));
        return Stream.of(duplicate, offer, inventories.differencesOf(id).stream(), failing)
                .flatMap(Function.identity())
                .toList();
    }

    private static NodeInfo.DifferenceInfo ofNode(String kind, String detail) {
        return new NodeInfo.DifferenceInfo(kind, null, null, detail, null);
    }
}
