package dev.holdfast.api.agent;

import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What agents and the server say about the node as a whole, under the rules of {@link AgentProtocol}. */
public final class NodeProtocol {
    /** {@link Poll} to {@link Orders}. */
    public static final String ORDERS = "/agent/v1/node-orders";

    /** {@link Result} to 204, once it is committed or known to be of no more use. */
    public static final String RESULTS = "/agent/v1/node-results";

    /** {@link dev.holdfast.commands.node.NodeReport} to 204, every few seconds and before each result. */
    public static final String REPORT = "/agent/v1/node-report";

    /** {@link RingSecrets} to {@link RingSecrets}. */
    public static final String RING_SECRETS = "/agent/v1/ring-secrets";

    private NodeProtocol() {}

    /** Waits until the node's open orders are other than {@code known}, or {@code waitSeconds} have passed. */
    public record Poll(List<OrderId> known, AgentProtocol.@Nullable LogMark lastActedOn, int waitSeconds) {}

    /** All of the node's open orders, oldest first. */
    public record Orders(List<Delivery> orders) {}

    public record Delivery(
            OrderId id,
            ClusterId clusterId,
            NodeId nodeId,
            AgentProtocol.LogMark issuedBy,
            NodeOrder order,
            @Nullable OperationId operationId) {}

    public record Result(OrderId orderId, NodeOutcome outcome) {}

    /**
     * What a new voter needs and no event may hold: the key, in Base64, and a voter's {@code corosync.conf}, whose
     * other settings it has to share. A node that has a seat offers what it has and gets what the server keeps, which is the latest key and file that it was offered. So a node offers only what its ring runs on. A node without a seat is refused.
     */
    public record RingSecrets(
            @Nullable String key, @Nullable String file) {
        @Override
        public String toString() {
            return "RingSecrets";
        }
    }
}
