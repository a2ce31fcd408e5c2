package dev.holdfast.server.http.node;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.runtime.node.Inventories;
import dev.holdfast.server.runtime.node.Measurements;
import dev.holdfast.server.runtime.node.NodeDifferences;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Nodes as the API gives them: the view, with what their agents measure. */
@Singleton
record NodeReader(Inventories inventories, Measurements measurements, NodeDifferences differences) {

    List<NodeInfo> present(Views current, List<NodeView> nodes) {
        ClusterState cluster = current.cluster().orElseThrow().state();
        return nodes.stream().map(node -> present(cluster, node)).toList();
    }

    private NodeInfo present(ClusterState cluster, NodeView node) {
        NodeId id = node.node().id();
        return new NodeInfo(
                node.node().name(),
                id,
                node.revision(),
                cluster.stateOf(id, node.standing()),
                node.reachable(),
                node.standing().cordoned(),
                node.description().version(),
                node.capacity(),
                node.reservedInAll(),
                node.rebuilds(),
                node.zone(),
                node.description().tags(),
                node.description().disks().stream()
                        .map(disk -> present(node, disk))
                        .toList(),
                differences.of(node),
                measurements
                        .reportOf(id)
                        .map(NodeReport::releases)
                        .map(NodeReport.Releases::installed)
                        .orElse(List.of()));
    }

    private NodeInfo.DiskInfo present(NodeView node, Disk disk) {
        Optional<Inventory.DiskUsage> usage = inventories.usageOf(node.node().id(), disk.id());
        return new NodeInfo.DiskInfo(
                disk.id(),
                usage.map(Inventory.DiskUsage::path).orElse(null),
                disk.capacityBytes(),
                node.reservedOn(disk.id()),
                usage.map(Inventory.DiskUsage::freeBytes).orElse(null),
                disk.kind());
    }
}
