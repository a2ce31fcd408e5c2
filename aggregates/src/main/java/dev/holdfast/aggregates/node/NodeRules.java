package dev.holdfast.aggregates.node;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.NodeCommand.FinishDrain;
import dev.holdfast.commands.NodeCommand.ReleaseSlot;
import dev.holdfast.commands.NodeCommand.ReleaseSpace;
import dev.holdfast.commands.NodeCommand.ReserveSlot;
import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.NodeCommand.RetireNode;
import dev.holdfast.commands.NodeCommand.SetReachable;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.ReachabilityChanged;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.SlotReserved;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A node promises no more space and no more rebuild slots than it has, whatever the view that placement saw. */
public final class NodeRules implements Rules<Node, NodeCommand> {
    @Override
    public Node initial() {
        return new Node(null, false, Space.NONE, Set.of(), NodeStanding.OPEN, 0);
    }

    @Override
    public Node evolve(Node node, Recorded recorded) {
        Event event = recorded.event();
        NodeDescribed description = event instanceof NodeDescribed described ? described : node.description();
        boolean reachable = event instanceof ReachabilityChanged changed ? changed.reachable() : node.reachable();
        Space space = node.promised();
        Set<OperationId> slots = node.slots();
        if (event instanceof SpaceReserved reserved) {
            space = space.with(reserved);
        } else if (event instanceof SpaceReleased released) {
            space = space.without(released.replicaId());
        } else if (event instanceof SlotReserved reserved) {
            slots = Immutables.with(slots, reserved.rebuildId());
        } else if (event instanceof SlotReleased released) {
            slots = Immutables.without(slots, released.rebuildId());
        }
        return new Node(
                description,
                reachable,
                space,
                slots,
                node.standing().on(recorded),
                EventTypes.raisesRevision(event) ? node.revision() + 1 : node.revision());
    }

    @Override
    public Reply handle(Node node, NodeCommand command, Recorder change) {
        NodeDescribed known = node.description();
        if (known != null && node.standing().retired()) {
            if (command instanceof RetireNode) {
                return new Reply.Noted();
            }
            throw known.node().removedRefusal().exception();
        } else if (command instanceof DescribeNode describe) {
            NodeDescribed described = new NodeDescribed(
                    new NodeRef(describe.nodeId(), describe.name()),
                    describe.version(),
                    describe.zone(),
                    Tag.normalise(describe.tags()),
                    describe.disks());
            if (!described.equals(known)) {
                change.add(describe.name().value(), described);
            }
        } else if (known == null) {
            throw RefusalCode.NODE_NOT_FOUND.exception(
                    "There is no node " + command.nodeId() + ".", "List the nodes with 'holdfast node list'.");
        } else if (command instanceof NodeCommand.Administer administer) {
            return new NodeAdministration(node, known.node(), change).handle(administer);
        } else if (command instanceof NodeCommand.AdoptNode adopt) {
            new NodeAdministration(node, known.node(), change).adopt(adopt);
        } else if (command instanceof NodeCommand.ResizeSpace resize) {
            requireRoomToGrow(node, known, resize);
            resizeSpace(node, resize.replicaId(), resize.size())
                    .forEach(event -> change.add(known.node().name().value(), event));
        } else if (command instanceof NodeCommand.AdjustSpace adjust) {
            resizeSpace(node, adjust.replicaId(), adjust.size())
                    .forEach(event -> change.add(known.node().name().value(), event));
        } else if (command instanceof FinishDrain) {
            new NodeAdministration(node, known.node(), change).finishDrain();
        } else if (command instanceof RetireNode) {
            new NodeAdministration(node, known.node(), change).retire();
        } else {
            follow(node, known, command)
                    .ifPresent(event -> change.add(known.node().name().value(), event));
        }
        return new Reply.Noted();
    }

    private static Optional<NodeEvent> follow(Node node, NodeDescribed known, NodeCommand command) {
        if (command instanceof SetReachable set && set.reachable() != node.reachable()) {
            return Optional.of(new ReachabilityChanged(set.reachable()));
        } else if (command instanceof ReserveSpace reserve && !node.space().containsKey(reserve.replicaId())) {
            return Optional.of(reserveSpace(node, known, reserve));
        } else if (command instanceof ReleaseSpace release) {
            return Optional.ofNullable(node.space().get(release.replicaId())).map(Space::released);
        } else if (command instanceof ReserveSlot reserve && !node.slots().contains(reserve.rebuildId())) {
            return Optional.of(reserveSlot(node, known, reserve));
        } else if (command instanceof ReleaseSlot release && node.slots().contains(release.rebuildId())) {
            return Optional.of(new SlotReleased(release.rebuildId()));
        }
        return Optional.empty();
    }

    private static NodeEvent reserveSpace(Node node, NodeDescribed known, ReserveSpace reserve) {
        requireOpen(node, known);
        Size free = free(node, known, reserve.diskId(), reserve.overProvisionPercent())
                .orElse(Size.ZERO);
        if (reserve.size().exceeds(free)) {
            throw RefusalCode.NO_ROOM.exception(
                    known.node() + " has " + free + " left, and the replica needs " + reserve.size() + ".",
                    "Delete a volume, add a node, or raise overProvisionPercent.");
        }
        return new SpaceReserved(reserve.diskId(), reserve.volumeId(), reserve.replicaId(), reserve.size());
    }

    /** A cordon keeps out new replicas, and lets those that are there grow. So does a missing disk, whose replicas must hold up no other. */
    private static void requireRoomToGrow(Node node, NodeDescribed known, NodeCommand.ResizeSpace resize) {
        SpaceReserved held = node.space().get(resize.replicaId());
        if (held == null) {
            return;
        }
        Size more = resize.size().minus(held.sizeBytes());
        free(node, known, held.diskId(), resize.overProvisionPercent())
                .filter(more::exceeds)
                .ifPresent(free -> {
                    throw RefusalCode.NO_ROOM.exception(
                            "The replica on " + known.node() + " needs " + more + " more, and all but " + free
                                    + " of its disk is promised. Delete a snapshot or a volume there, move the replica, or raise overProvisionPercent.",
                            "Then try again.");
                });
    }

    private static List<NodeEvent> resizeSpace(Node node, ReplicaId replica, Size size) {
        SpaceReserved held = node.space().get(replica);
        return held == null || held.sizeBytes().equals(size)
                ? List.of()
                : List.of(Space.released(held), new SpaceReserved(held.diskId(), held.volumeId(), replica, size));
    }

    /** What is left to promise. Empty while the disk is missing. */
    private static Optional<Size> free(Node node, NodeDescribed known, DiskId diskId, int overProvisionPercent) {
        return known.disks().stream()
                .filter(disk -> disk.id().equals(diskId))
                .findFirst()
                .map(disk -> disk.capacityBytes()
                        .percent(overProvisionPercent)
                        .minus(node.promised().on(diskId)));
    }

    private static NodeEvent reserveSlot(Node node, NodeDescribed known, ReserveSlot reserve) {
        requireOpen(node, known);
        if (node.slots().size() >= reserve.rebuildsPerNode()) {
            throw RefusalCode.NO_REBUILD_SLOT.exception(
                    known.node() + " has " + node.slots().size() + " rebuilds running, and rebuildsPerNode is "
                            + reserve.rebuildsPerNode() + ".",
                    "Wait for one to end, or raise rebuildsPerNode.");
        }
        return new SlotReserved(reserve.volumeId(), reserve.rebuildId());
    }

    private static void requireOpen(Node node, NodeDescribed known) {
        if (node.standing().cordoned()) {
            throw RefusalCode.NO_ROOM.exception(known.node() + " is cordoned.", "Try again, or uncordon it.");
        }
    }
}
