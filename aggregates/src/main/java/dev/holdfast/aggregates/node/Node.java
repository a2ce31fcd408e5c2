package dev.holdfast.aggregates.node;

import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node, and the space and rebuild slots promised on it. {@code description} is absent until its agent first calls. */
public record Node(
        @Nullable NodeDescribed description,
        boolean reachable,
        Space promised,
        Set<OperationId> slots,
        NodeStanding standing,
        long revision) {
    public Map<ReplicaId, SpaceReserved> space() {
        return promised.byReplica();
    }
}
