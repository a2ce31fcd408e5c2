package dev.holdfast.projections.membership;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.ReachabilityChanged;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.SlotReserved;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.summary.NodeSummary;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node. {@code awaySince} is absent while it is reachable; {@code reserved} is by disk ID. */
public record NodeView(
        NodeDescribed description,
        @Nullable Instant awaySince,
        Map<String, Size> reserved,
        int rebuilds,
        NodeStanding standing,
        long revision) {

    public static NodeView fold(@Nullable NodeView view, Logged logged) {
        Event event = logged.event();
        if (view == null) {
            return new NodeView((NodeDescribed) event, logged.time(), Map.of(), 0, NodeStanding.OPEN, 1);
        }
        Map<String, Size> reserved = new TreeMap<>(view.reserved);
        Instant awaySince = view.awaySince;
        int rebuilds = view.rebuilds;
        if (event instanceof ReachabilityChanged changed) {
            awaySince = changed.reachable() ? null : logged.time();
        } else if (event instanceof SpaceReserved space) {
            reserved.merge(space.diskId().value(), space.sizeBytes(), Size::plus);
        } else if (event instanceof SpaceReleased space) {
            reserved.merge(space.diskId().value(), space.sizeBytes(), Size::minus);
        } else if (event instanceof SlotReserved) {
            rebuilds++;
        } else if (event instanceof SlotReleased) {
            rebuilds--;
        }
        return new NodeView(
                event instanceof NodeDescribed described ? described : view.description,
                awaySince,
                reserved,
                rebuilds,
                view.standing.on(logged.recorded()),
                EventTypes.raisesRevision(event) ? view.revision + 1 : view.revision);
    }

    public NodeRef node() {
        return description.node();
    }

    public boolean reachable() {
        return awaySince == null;
    }

    public Size reservedOn(DiskId disk) {
        return reserved.getOrDefault(disk.value(), Size.ZERO);
    }

    public Size reservedInAll() {
        return reserved.values().stream().reduce(Size.ZERO, Size::plus);
    }

    public @Nullable Tag zone() {
        return standing.zone() != null ? standing.zone() : description.zone();
    }

    public Size capacity() {
        return description.disks().stream().map(Disk::capacityBytes).reduce(Size.ZERO, Size::plus);
    }

    public NodeSummary summary(ClusterState cluster) {
        return new NodeSummary(
                node().name(),
                node().id(),
                cluster.stateOf(node().id(), standing),
                reachable(),
                standing.cordoned(),
                description.version(),
                capacity(),
                reservedInAll(),
                rebuilds,
                zone(),
                description.tags());
    }
}
