package dev.holdfast.aggregates.membership;

import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Size;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node, and the space and rebuild slots promised on it. {@code description} is absent until its agent first calls. */
public record Node(
        @Nullable NodeDescribed description,
        boolean reachable,
        Map<ReplicaId, SpaceReserved> space,
        Set<OperationId> slots) {
    Size reservedOn(DiskId disk) {
        return space.values().stream()
                .filter(held -> held.diskId().equals(disk))
                .map(SpaceReserved::sizeBytes)
                .reduce(Size.ZERO, Size::plus);
    }
}
