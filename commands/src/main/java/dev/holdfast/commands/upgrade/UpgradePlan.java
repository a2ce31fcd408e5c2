package dev.holdfast.commands.upgrade;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Version;
import java.util.List;

/**
 * What an upgrade sets out to do.
 *
 * @param nodes in the order in which they are upgraded
 * @param except the volumes that need not be healthy
 * @param gateSeconds how long a node may take over each of its steps before the upgrade is rolled back
 */
public record UpgradePlan(
        Version version, Strategy strategy, List<Entry> nodes, List<VolumeId> except, int gateSeconds) {
    public static final int DEFAULT_GATE_SECONDS = 300;
    private static final int MAX_GATE_SECONDS = 86_400;

    /** How a node gets to the new version. */
    public enum Strategy {
        /** It switches to the release, which is installed on it. */
        IN_PLACE,
        /** It is drained and removed, in favour of nodes that run the version. */
        REPLACE
    }

    /** A node, and the version that it ran when the upgrade started. */
    public record Entry(NodeRef node, Version from) {}

    public UpgradePlan {
        if (gateSeconds < 1 || gateSeconds > MAX_GATE_SECONDS) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "gateSeconds cannot be " + gateSeconds + ".", "Choose 1 to " + MAX_GATE_SECONDS + ".");
        }
    }
}
