package dev.holdfast.commands.event;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events of a node. */
public sealed interface NodeEvent extends Event {
    /** The node's first event, and again whenever what its agent says of it changes. */
    @TypeName("node.described")
    record NodeDescribed(
            NodeRef node, String version, @Nullable Tag zone, List<Tag> tags, List<Disk> disks) implements NodeEvent {}

    @TypeName("node.reachability-changed")
    record ReachabilityChanged(boolean reachable) implements NodeEvent {}

    @TypeName("node.space-reserved")
    record SpaceReserved(DiskId diskId, VolumeId volumeId, ReplicaId replicaId, Size sizeBytes) implements NodeEvent {}

    @TypeName("node.space-released")
    record SpaceReleased(DiskId diskId, VolumeId volumeId, ReplicaId replicaId, Size sizeBytes) implements NodeEvent {}

    @TypeName("node.slot-reserved")
    record SlotReserved(VolumeId volumeId, OperationId rebuildId) implements NodeEvent {}

    @TypeName("node.slot-released")
    record SlotReleased(OperationId rebuildId) implements NodeEvent {}
}
