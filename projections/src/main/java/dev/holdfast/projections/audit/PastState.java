package dev.holdfast.projections.audit;

import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.summary.NodeSummary;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How things stood just after the event at {@code position}, which was stamped with {@code time}. Fields are named as in the live API;
 * measurements are not events, and so are null or missing.
 *
 * @param outage present if the control plane was away at the time that was asked for
 * @param cluster absent when one volume was asked for
 * @param operations those that were running
 */
public record PastState(
        long position,
        Instant time,
        @Nullable ControlPlaneOutage outage,
        @Nullable PastCluster cluster,
        List<NodeSummary> nodes,
        List<VolumeInfo> volumes,
        List<PastOperation> operations) {
    /** {@code upgrade} is the latest attempt, if there was one. */
    public record PastCluster(
            ClusterId id,
            Settings settings,
            InstallationState state,
            List<NodeName> members,
            int expectedVotes,
            int quorum,
            boolean quorate,
            @Nullable PastUpgrade upgrade) {}

    public record PastUpgrade(OperationId id, String version, Upgrade.State state) {}

    public record PastOperation(
            OperationId id,
            OperationKind kind,
            String target,
            Actor actor,
            @Nullable String note,
            @Nullable String waitingOn,
            Instant startedAt) {}
}
