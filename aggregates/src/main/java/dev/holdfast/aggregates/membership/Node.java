package dev.holdfast.aggregates.membership;

import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.NodeStanding;
import dev.holdfast.commands.value.Size;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node, and the space and rebuild slots promised on it. {@code description} is absent until its agent first calls. */
public record Node(
        @Nullable NodeDescribed description,
        boolean reachable,
        Map<ReplicaId, SpaceReserved> space,
        Set<OperationId> slots,
        NodeStanding standing,
        long revision) {
    Size reserved(Predicate<SpaceReserved> which) {
        return space.values().stream()
                .filter(which)
                .map(SpaceReserved::sizeBytes)
                .reduce(Size.ZERO, Size::plus);
    }
}
