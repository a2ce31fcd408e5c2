package chaos;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.SmallDisk;

/**
 * Power cuts and failing disks, which lose all that a node has not synced. Each method returns whether it found a target, and only
 * once the node has been started again.
 */
record PowerFaults(Cluster cluster, Claims claims, ReplicaAudit audit, Map<Node, SmallDisk> disks) {
    /** Adds nodes to a cluster that has none, each with its data directory on a file system of its own. */
    static Map<Node, SmallDisk> addNodes(Cluster cluster, int count, Size capacity) {
        Map<Node, SmallDisk> disks = new HashMap<>();
        for (int number = 1; number <= count; number++) {
            SmallDisk disk =
                    SmallDisk.sparse(cluster.sandbox(), cluster.sandbox().root().resolve("node-" + number), capacity);
            disks.put(cluster.join(), disk);
        }
        return disks;
    }

    boolean cutPower(Attempt attempt) {
        return attempt.onOneOf(cluster.nodes(), node -> cutPower(attempt, List.of(node)));
    }

    /** No replica survives with its cache, so only what was really synced is left. */
    boolean cutPowerEverywhere(Attempt attempt) {
        return cutPower(attempt, cluster.nodes());
    }

    /** Every read, write and flush fails with EIO under the node's running processes, until the node is reset. */
    boolean failDisk(Attempt attempt) {
        return attempt.onOneOf(
                cluster.nodes(),
                node -> inject(
                        attempt,
                        List.of(node),
                        () -> audit.whileUnreadable(node, () -> {
                            disks.get(node).cutPower();
                            attempt.hold();
                            node.powerOff();
                            disks.get(node).mountAgain();
                        })));
    }

    private boolean cutPower(Attempt attempt, List<Node> nodes) {
        return inject(attempt, nodes, () -> {
            // The processes go first, since none would live to see an error.
            nodes.forEach(Node::powerOff);
            nodes.forEach(node -> audit.whileUnreadable(node, () -> {
                disks.get(node).cutPower();
                disks.get(node).mountAgain();
            }));
            attempt.hold();
        });
    }

    private boolean inject(Attempt attempt, List<Node> nodes, Runnable untilOff) {
        Set<NodeName> names = nodes.stream().map(Node::name).collect(Collectors.toSet());
        return claims.withAll(
                nodes.stream().map(Claims::agentOf).toList(),
                () -> attempt.inject(nodes.size() == 1 ? nodes.get(0) : nodes, names, () -> {
                    untilOff.run();
                    nodes.forEach(Node::start);
                }));
    }
}
