package dev.holdfast.commands.recovery;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to go on with a cluster when its history is gone.
 *
 * @param standings the nodes that are cordoned or were given a zone
 * @param upgrade the one that can still be rolled back, as {@link Upgrade#withoutProgress} gives it
 * @param schedules absent if there are none
 */
public record ClusterOutline(
        Settings settings,
        List<NodeRef> members,
        List<NodeId> removed,
        @Nullable Ring ring,
        List<Standing> standings,
        @Nullable Upgrade upgrade,
        @Nullable List<Schedule> schedules) {
    public ClusterOutline with(List<NodeRef> nextMembers, List<NodeId> nextRemoved) {
        return new ClusterOutline(settings, nextMembers, nextRemoved, ring, standings, upgrade, schedules);
    }

    public record Standing(
            NodeId nodeId, boolean cordoned, @Nullable Tag zone) {}

    public Standing standingOf(NodeId node) {
        return standings.stream()
                .filter(standing -> standing.nodeId().equals(node))
                .findFirst()
                .orElse(new Standing(node, false, null));
    }
}
