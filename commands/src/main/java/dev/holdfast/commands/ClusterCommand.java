package dev.holdfast.commands;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.volume.Precondition;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that can be asked of the cluster. */
public sealed interface ClusterCommand extends Command {
    /** A constant, not the cluster's ID: two foundings then collide on the same first event, and only one is stored. */
    String AGGREGATE_ID = "cluster";

    @Override
    default String aggregateId() {
        return AGGREGATE_ID;
    }

    /** Does nothing if the cluster has been founded. */
    record FoundCluster(ClusterId clusterId, Settings settings) implements ClusterCommand {}

    record AdmitNode(NodeRef node) implements ClusterCommand {}

    record ChangeSettings(SettingsPatch patch, Precondition precondition) implements ClusterCommand {}

    record SetClusterSchedule(Schedule schedule) implements ClusterCommand {}

    record RemoveClusterSchedule(ScheduleName name) implements ClusterCommand {}

    /** Records nothing. Its refusal undoes the transaction, unless a running uninstall was confirmed for the volume. */
    record RequireDoomed(VolumeId volumeId) implements ClusterCommand {}

    /** Refuses if the cluster has moved on. Sent in one transaction with a change, it makes that conditional. */
    record RequireRevision(Precondition precondition) implements ClusterCommand {}

    /** {@code up} has the members that are up as far as the views know, here and below. */
    record RemoveNode(
            NodeId nodeId,
            List<VolumeId> lose,
            boolean drain,
            @Nullable NodeRef successor,
            List<NodeId> up) implements ClusterCommand {}

    /** {@code except} has the volumes that may be unusable while the node is down. */
    record StartMaintenance(NodeId nodeId, List<VolumeId> except) implements ClusterCommand {}

    record EndMaintenance(NodeId nodeId) implements ClusterCommand {}

    record CancelClusterOperation(OperationId operationId) implements ClusterCommand {}

    /**
     * From a saga: the step under way is over, and {@code next} follows. Without one, the operation is over. It does nothing if
     * the operation has had an event since {@code decidedOn}.
     */
    record Advance(
            OperationId operationId,
            EventId decidedOn,
            @Nullable Step next,
            List<NodeId> up) implements ClusterCommand {}

    record ReportNodeResult(NodeId nodeId, OrderId orderId, NodeOutcome outcome) implements ClusterCommand {}

    /** A command about the corosync ring. */
    sealed interface OnRing extends ClusterCommand {}

    record EnableRing(String name) implements OnRing {}

    record AdoptRing(RingConfig config) implements OnRing {}

    record GiveSeat(NodeId nodeId, List<String> addresses) implements OnRing {}

    record RepairRing() implements OnRing {}

    record RecoverRing(List<RingSeat> dropped) implements OnRing {}

    /** A command about an upgrade. */
    sealed interface OnUpgrade extends ClusterCommand {}

    record StartUpgrade(UpgradePlan plan) implements OnUpgrade {}

    record SteerUpgrade(OperationId upgradeId, Action action) implements OnUpgrade {
        /** What a user can do about an upgrade that has started. */
        public enum Action {
            PAUSE,
            RESUME,
            ROLLBACK,
            FINALISE
        }
    }

    /** From the saga: the node under way is not well, so the upgrade is to be rolled back. */
    record FailUpgrade(OperationId operationId, EventId decidedOn, String detail) implements OnUpgrade {}

    record OfferUninstall(String confirmationHash, String scope, Instant expiresAt) implements ClusterCommand {}

    record Uninstall(String confirmationHash, String scope, Instant now, List<VolumeId> volumeIds)
            implements ClusterCommand {}

    /** The last command of a recovery. */
    record RecoverCluster(ClusterOutline roster, RecoveryEvent.ClusterRecovered recovered) implements ClusterCommand {}
}
