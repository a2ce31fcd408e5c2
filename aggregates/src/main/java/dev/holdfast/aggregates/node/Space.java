package dev.holdfast.aggregates.node;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Size;
import java.util.Map;
import org.pcollections.OrderedPMap;

/** The space that a node has promised. A node may have thousands of replicas, so no change copies or sums them all. */
public record Space(Map<ReplicaId, SpaceReserved> byReplica, Map<DiskId, Size> byDisk) {
    static final Space NONE = new Space(Map.of(), Map.of());

    Space with(SpaceReserved reserved) {
        Space rest = without(reserved.replicaId());
        return new Space(
                shared(rest.byReplica).plus(reserved.replicaId(), reserved),
                Immutables.with(
                        rest.byDisk,
                        reserved.diskId(),
                        rest.on(reserved.diskId()).plus(reserved.sizeBytes())));
    }

    Space without(ReplicaId replica) {
        SpaceReserved held = byReplica.get(replica);
        return held == null
                ? this
                : new Space(
                        shared(byReplica).minus(replica),
                        Immutables.with(byDisk, held.diskId(), on(held.diskId()).minus(held.sizeBytes())));
    }

    static SpaceReleased released(SpaceReserved held) {
        return new SpaceReleased(held.diskId(), held.volumeId(), held.replicaId(), held.sizeBytes());
    }

    Size on(DiskId disk) {
        return byDisk.getOrDefault(disk, Size.ZERO);
    }

    Size inAll() {
        return byDisk.values().stream().reduce(Size.ZERO, Size::plus);
    }

    private static OrderedPMap<ReplicaId, SpaceReserved> shared(Map<ReplicaId, SpaceReserved> map) {
        return map instanceof OrderedPMap<ReplicaId, SpaceReserved> already ? already : OrderedPMap.from(map);
    }
}
