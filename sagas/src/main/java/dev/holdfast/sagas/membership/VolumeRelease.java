package dev.holdfast.sagas.membership;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Has the volumes give up a node that is being removed. */
final class VolumeRelease {
    private VolumeRelease() {}

    /** Whether the node has an in-sync replica, and no other is known to be usable. */
    static boolean endangers(ClusterSnapshot cluster, ClusterSnapshot.VolumeStatus volume, NodeRef node) {
        List<NodeRef> holders = volume.facts().inSyncNodes();
        return volume.exists()
                && holders.contains(node)
                && (volume.facts().health() == Health.FAULTED
                        || holders.stream().noneMatch(other -> !other.equals(node) && cluster.isReachable(other)));
    }

    /** Asks each volume that may go ahead to give up the node, and returns what is left. */
    static List<String> release(ClusterSnapshot cluster, ClusterOperation operation, Moves moves) {
        NodeRef node = operation.removal().node();
        boolean gone = cluster.isGone(node);
        List<String> obstacles = new ArrayList<>();
        Map<VolumeId, LeaveNode> asked = new LinkedHashMap<>();
        cluster.owed().stream()
                .filter(owed -> owed.node().equals(node))
                .forEach(owed -> asked.put(owed.volumeId(), new LeaveNode(owed.volumeId(), node, false, gone)));
        for (ClusterSnapshot.VolumeStatus volume : cluster.volumesOn(node)) {
            Optional<String> obstacle = obstacle(cluster, operation, volume);
            obstacle.ifPresent(obstacles::add);
            asked.compute(
                    volume.id(),
                    (id, before) -> obstacle.isPresent()
                            ? null
                            : new LeaveNode(id, node, endangers(cluster, volume, node), gone));
        }
        asked.values().forEach(command -> moves.send(command, operation.elsewhere()));
        if (!asked.isEmpty()) {
            obstacles.add(asked.size() + (asked.size() == 1 ? " volume" : " volumes") + " to give up " + node);
        }
        return obstacles;
    }

    private static Optional<String> obstacle(
            ClusterSnapshot cluster, ClusterOperation operation, ClusterSnapshot.VolumeStatus volume) {
        NodeRef node = operation.removal().node();
        NodeRef engine = volume.facts().attachedTo();
        if (endangers(cluster, volume, node)) {
            // Just after a start, the others may only seem to be away.
            return operation.removal().lose().contains(volume.id())
                            && cluster.listeningSince() != null
                            && !(node.equals(engine) && cluster.isReachable(node))
                    ? Optional.empty()
                    : Optional.of("another in-sync replica of " + volume.name()
                            + " to be usable, or that volume to be detached and named among those to lose");
        } else if (node.equals(engine)) {
            return cluster.isGone(node) ? Optional.empty() : Optional.of(DrainSaga.attached(volume, node));
        }
        // Dropping a replica fences the engine, and only its node's agent can start the next.
        return engine == null
                        || cluster.isReachable(engine)
                        || !volume.facts().inSyncNodes().contains(node)
                ? Optional.empty()
                : Optional.of(engine + " to return, or " + volume.name() + " to be detached from it");
    }
}
