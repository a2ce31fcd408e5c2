package dev.holdfast.server.runtime.io;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.peers.SharedHeartbeats;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What volumes take on the disks, as of each node's last inventory. */
@Singleton
public final class UsedSpace {
    record NodeUsage(List<Inventory.ReplicaUsage> replicas) {}

    private final Map<NodeId, Map<ReplicaId, Size>> byNode = new ConcurrentHashMap<>();
    private final BiConsumer<NodeId, NodeUsage> others;

    UsedSpace(SharedHeartbeats sharedHeartbeats) {
        others = sharedHeartbeats.on("usage", NodeUsage.class, this::keep);
    }

    public void put(NodeId node, List<Inventory.ReplicaUsage> replicas) {
        NodeUsage usage = new NodeUsage(replicas);
        keep(node, usage);
        others.accept(node, usage);
    }

    /** That of its largest in-sync replica. Empty until one has been measured. */
    public Optional<Size> of(VolumeView volume) {
        return volume.replicas().stream()
                .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                .flatMap(replica -> Stream.ofNullable(
                        byNode.getOrDefault(replica.placement().node().id(), Map.of())
                                .get(replica.id())))
                .max(Comparator.comparingLong(Size::bytes));
    }

    private void keep(NodeId node, NodeUsage usage) {
        Map<ReplicaId, Size> sizes = new HashMap<>();
        usage.replicas().forEach(replica -> sizes.put(replica.replicaId(), replica.usedBytes()));
        byNode.put(node, sizes);
    }
}
