package dev.holdfast.api.recovery;

import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a recovery would do.
 *
 * @param id confirms this plan and no other
 * @param reason why a recovery is pending; absent if there is nothing to recover
 * @param position how many events the history has
 * @param generation the one that the log would go on under
 * @param rollsBack the upgrade that was under way, if one was
 * @param obstacles what has to change before it can be confirmed
 * @param needsAcceptLoss whether a node that is left out may hold newer data
 */
public record RecoveryPlan(
        String id,
        @Nullable String reason,
        @Nullable ClusterId clusterId,
        HistorySource from,
        long position,
        int generation,
        List<PlannedNode> nodes,
        List<PlannedVolume> volumes,
        @Nullable OperationId rollsBack,
        List<String> obstacles,
        boolean needsAcceptLoss) {
    /** What becomes of a node. */
    public enum Part {
        REPORTED,
        /** It has reported, and the history does not know it. */
        ADMITTED,
        /** It has to report, or be left out. */
        SILENT,
        LEFT_OUT,
        /** It was removed after the history's end. */
        REMOVED
    }

    public record PlannedNode(NodeName name, NodeId id, Part part) {}

    /** {@code unheard} has the nodes that did not report and may hold something newer. */
    public record PlannedVolume(
            VolumeName name,
            VolumeId id,
            RecoveryAction action,
            List<NodeName> inSync,
            List<NodeName> unheard,
            String detail) {}
}
