package dev.holdfast.commands.event;

import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.TypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events by which a log that has lost its end takes over what the nodes record. */
public sealed interface RecoveryEvent extends Event {
    /** A node that reported, and the newest event that it had acted on. */
    record Heard(NodeRef node, @Nullable EventId lastEventId) {}

    /**
     * The log goes on under a new generation. No order up to {@code position} holds any more.
     *
     * @param without the members that did not report, which get no orders if they return with anything newer
     */
    @TypeName("cluster.recovered")
    record ClusterRecovered(
            int generation,
            HistorySource source,
            long position,
            String planId,
            List<Heard> nodes,
            List<NodeRef> without)
            implements RecoveryEvent {}

    /** {@code upgrade} takes the place of the one that the log has open, if any. */
    @TypeName("internal.cluster.roster-adopted")
    record RosterAdopted(
            List<NodeId> removed,
            @Nullable Ring ring,
            @Nullable Upgrade upgrade) implements RecoveryEvent {}

    /**
     * The volume is now as outlined, whatever came before. It may be the volume's first event of its own.
     *
     * @param note the nodes' note that it follows from, if any
     * @param unheard the nodes that may hold something newer
     */
    @TypeName("volume.adopted")
    record VolumeAdopted(VolumeOutline volume, @Nullable RecordPosition note, List<NodeRef> unheard, String detail)
            implements RecoveryEvent {}
}
