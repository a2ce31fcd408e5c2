package dev.holdfast.api.http;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt to upgrade. {@code id} is also that of its operation, and {@code reason} says why it is rolled back. */
public record UpgradeInfo(
        OperationId id,
        Version version,
        UpgradePlan.Strategy strategy,
        Upgrade.State state,
        @Nullable Reason reason,
        @Nullable String waitingOn,
        List<UpgradeNodeInfo> nodes) {
    /** How far the attempt has taken a node. */
    public enum NodeProgress {
        UNCHANGED,
        CHANGING,
        UPGRADED,
        REMOVED
    }

    /** {@code oldFrontends} names the volumes whose frontend another release started. It changes at their next attach. */
    public record UpgradeNodeInfo(
            NodeName name, NodeId id, Version from, NodeProgress state, List<VolumeName> oldFrontends) {}
}
