package dev.holdfast.commands.event;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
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

    /** A cordoned node takes no new replica. */
    @TypeName("node.cordon-changed")
    record CordonChanged(boolean cordoned) implements NodeEvent {}

    /** It takes the place of the zone that the agent gives. Without one, the agent's counts again. */
    @TypeName("node.zone-assigned")
    record ZoneAssigned(@Nullable Tag zone) implements NodeEvent {}

    /** {@code wasCordoned} is what a cancelled drain goes back to. */
    @TypeName("node.drain-started")
    record DrainStarted(OperationId drainId, Size reservedBytes, boolean wasCordoned) implements NodeEvent {}

    /** An agent that had the node's disks and not its data directory has become the node. {@code address} is where it called from. */
    @TypeName("node.reclaimed")
    record NodeReclaimed(String address) implements NodeEvent {}

    /** The node's last event. It holds no replica, and never will again. */
    @TypeName("node.retired")
    record NodeRetired() implements NodeEvent {}
}
