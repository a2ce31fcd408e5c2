package dev.holdfast.commands;

import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that can be asked of a node. Repeating any of them does nothing. */
public sealed interface NodeCommand extends Command {
    NodeId nodeId();

    @Override
    default String aggregateId() {
        return nodeId().value();
    }

    /** What an agent says of itself, when it joins and each time it starts. */
    record DescribeNode(
            NodeId nodeId,
            NodeName name,
            String version,
            @Nullable Tag zone,
            List<Tag> tags,
            List<Disk> disks) implements NodeCommand {}

    record SetReachable(NodeId nodeId, boolean reachable) implements NodeCommand {}

    record ReserveSpace(
            NodeId nodeId, DiskId diskId, VolumeId volumeId, ReplicaId replicaId, Size size, int overProvisionPercent)
            implements NodeCommand {}

    /** Changes what is promised to a replica, if anything is. It is refused if the disk lacks the room. */
    record ResizeSpace(NodeId nodeId, ReplicaId replicaId, Size size, int overProvisionPercent)
            implements NodeCommand {}

    /** The same for what the replica needs already, so it is never refused. */
    record AdjustSpace(NodeId nodeId, ReplicaId replicaId, Size size) implements NodeCommand {}

    record ReleaseSpace(NodeId nodeId, ReplicaId replicaId) implements NodeCommand {}

    record ReserveSlot(NodeId nodeId, VolumeId volumeId, OperationId rebuildId, int rebuildsPerNode)
            implements NodeCommand {}

    record ReleaseSlot(NodeId nodeId, OperationId rebuildId) implements NodeCommand {}

    /** An operator's change. */
    sealed interface Administer extends NodeCommand {
        Precondition precondition();
    }

    /** Records nothing. Sent in one transaction with a command to the cluster, it makes that conditional on the node. */
    record RequireNodeRevision(NodeId nodeId, Precondition precondition) implements Administer {}

    record SetCordon(NodeId nodeId, boolean cordoned, Precondition precondition) implements Administer {}

    record AssignZone(NodeId nodeId, @Nullable Tag zone, Precondition precondition) implements Administer {}

    /** Refused while the node is reachable. */
    record ReclaimNode(NodeId nodeId, String address, Precondition precondition) implements Administer {}

    record StartDrain(NodeId nodeId, Precondition precondition) implements Administer {}

    record CancelDrain(NodeId nodeId, OperationId drainId, Precondition precondition) implements Administer {}

    /** Cordons the node as part of its removal. */
    record CloseNode(NodeId nodeId, Precondition precondition) implements Administer {}

    /** Does nothing while the node has space promised. */
    record FinishDrain(NodeId nodeId) implements NodeCommand {}

    /** Refused while the node has space promised. */
    record RetireNode(NodeId nodeId) implements NodeCommand {}

    /** From a recovery: exactly this space is promised, no slot is, and no drain runs. */
    record AdoptNode(NodeId nodeId, List<NodeEvent.SpaceReserved> space, ClusterOutline.Standing standing)
            implements NodeCommand {}
}
