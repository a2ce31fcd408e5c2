package dev.holdfast.commands.event;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;

/** Events by which a volume has its replicas' nodes reserve what the replicas need. */
public sealed interface SpaceEvent extends Event {

    /** All that one replica needs, with its snapshots. */
    record Need(Placement replica, Size sizeBytes) {}

    /** The operation goes on only if every node can promise this much. */
    @TypeName("internal.space.requested")
    record SpaceRequested(List<Need> needs) implements SpaceEvent {}

    /** A fact, which the node cannot refuse. */
    @TypeName("internal.space.needed")
    record SpaceNeeded(Placement replica, Size sizeBytes) implements SpaceEvent {}

    /** The replica's snapshots hold this much, by its node's inventory. */
    @TypeName("internal.space.measured")
    record SnapshotsMeasured(ReplicaId replicaId, Size sizeBytes) implements SpaceEvent {}
}
