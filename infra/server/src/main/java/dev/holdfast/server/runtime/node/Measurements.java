package dev.holdfast.server.runtime.node;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.server.peers.SharedHeartbeats;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** What agents measure: live values that no event records. Each heartbeat replaces its node's last. */
@Singleton
public final class Measurements {
    private final Map<NodeId, AgentProtocol.Heartbeat> latest = new ConcurrentHashMap<>();

    private final Map<NodeId, NodeReport> reports = new ConcurrentHashMap<>();

    private final BiConsumer<NodeId, AgentProtocol.Heartbeat> shareHeartbeat;
    private final BiConsumer<NodeId, NodeReport> shareReport;

    Measurements(SharedHeartbeats sharedHeartbeats) {
        shareHeartbeat = sharedHeartbeats.on("heartbeat", AgentProtocol.Heartbeat.class, latest::put);
        shareReport = sharedHeartbeats.on("report", NodeReport.class, reports::put);
    }

    public void put(NodeId node, NodeReport report) {
        shareReport.accept(node, report);
        reports.put(node, report);
    }

    public Optional<NodeReport> reportOf(NodeId node) {
        return Optional.ofNullable(reports.get(node));
    }

    public void put(NodeId node, AgentProtocol.Heartbeat heartbeat) {
        latest.put(node, heartbeat);
        shareHeartbeat.accept(node, heartbeat);
    }

    /** What each node last said of its own copy for the operation. */
    public Map<NodeId, Progress> copiesOf(OperationId operation) {
        Map<NodeId, Progress> found = new HashMap<>();
        latest.forEach((node, heartbeat) -> heartbeat.copies().stream()
                .filter(copy -> copy.operationId().equals(operation))
                .forEach(copy -> found.put(node, copy.progress())));
        return found;
    }

    /** The orders that the node keeps trying, as of its last heartbeat. */
    public List<AgentProtocol.FailingOrder> failingOn(NodeId node) {
        return Optional.ofNullable(latest.get(node))
                .map(AgentProtocol.Heartbeat::failing)
                .orElse(List.of());
    }

    /** An order of the operation that keeps failing, with its node. */
    public Optional<Map.Entry<NodeId, AgentProtocol.FailingOrder>> failingFor(OperationId operation) {
        return latest.keySet().stream()
                .flatMap(node -> failingOn(node).stream()
                        .filter(order -> operation.equals(order.operationId()))
                        .map(order -> Map.entry(node, order)))
                .findFirst();
    }
}
