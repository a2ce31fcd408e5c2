package dev.holdfast.api.agent;

import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.volume.Limits;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What agents and the server say to each other. Every call is a {@code POST} by the agent, with its own credential as
 * the bearer token; only {@link #JOIN} and {@link #RECLAIM} take a join token instead.
 */
public final class AgentProtocol {
    /** {@link Join} to {@link Welcome}. Repeating it is safe. */
    public static final String JOIN = "/agent/v1/join";

    /** {@link Reclaim} to {@link Welcome}, with a join token. It is refused with {@code confirmation-required} until an admin has agreed. */
    public static final String RECLAIM = "/agent/v1/reclaim";

    /** No body to 204, as an agent's first call. It does no more than every call does: it has {@link #INSTANCE} checked. */
    public static final String ARRIVE = "/agent/v1/arrive";

    /** The header that tells a node's data directory from its copies. Only one of them at a time is answered. */
    public static final String INSTANCE = "Holdfast-Agent-Instance";

    /** {@link Hello} to {@link Welcome}, each time the agent starts. */
    public static final String HELLO = "/agent/v1/hello";

    /** {@link Heartbeat} to 204, every second. */
    public static final String HEARTBEAT = "/agent/v1/heartbeat";

    /** {@link Poll} to {@link Orders}. */
    public static final String ORDERS = "/agent/v1/orders";

    /** {@link Result} to 204, once it is committed or known to be of no more use. */
    public static final String RESULTS = "/agent/v1/results";

    /** {@link Report} to 204, likewise. */
    public static final String FINDINGS = "/agent/v1/findings";

    /** {@link dev.holdfast.commands.node.Inventory} to 204, when the agent starts and then every few seconds. */
    public static final String INVENTORY = "/agent/v1/inventory";

    /** {@link IoReport} to {@link IoPolicy}, every second while the node has attachments, and whenever those change. */
    public static final String IO = "/agent/v1/io";

    public static final int MAX_WAIT_SECONDS = 30;

    private AgentProtocol() {}

    /** The agent makes up its ID and its credential (32 characters or more) and stores both first, so a lost answer loses nothing. */
    public record Join(NodeId nodeId, NodeName name, String credential, String version) {
        @Override
        public String toString() {
            return "Join[" + name + ", " + nodeId + "]";
        }
    }

    /** The agent has lost its data directory, and has disks with these IDs in their stamp. The credential is new. */
    public record Reclaim(ClusterId clusterId, Join identity) {}

    public record Hello(
            ClusterId clusterId, String version, @Nullable Tag zone, List<Tag> tags, List<Disk> disks) {}

    public record Welcome(ClusterId clusterId, NodeId nodeId) {}

    /** {@code failing} is absent while no order keeps failing. */
    public record Heartbeat(
            List<CopyProgress> copies, @Nullable List<FailingOrder> failing) {}

    /** An order that the agent keeps trying. {@code order} is its type, and {@code error} is that of the last attempt. */
    public record FailingOrder(
            VolumeId volumeId, @Nullable OperationId operationId, String order, Instant since, String error) {}

    /** {@code operationId} is the rebuild's or the resync's. */
    public record CopyProgress(OperationId operationId, Progress progress) {}

    /** An event's place in the log. */
    public record LogMark(long position, EventId eventId) {}

    /**
     * Waits until the node has an open order that is not in {@code known}, the copy limit differs from the one given,
     * or {@code waitSeconds} have passed. If the log lacks {@code lastActedOn}, it is older than this node's disks, and
     * the answer is the refusal {@code log-behind}. {@code format} is the newest whose orders the agent reads, which 0.3.0 does not say.
     */
    public record Poll(
            List<OrderId> known,
            int rebuildMiBPerSecond,
            @Nullable LogMark lastActedOn,
            int waitSeconds,
            @Nullable Integer format) {
        public Poll(List<OrderId> known, int rebuildMiBPerSecond, @Nullable LogMark lastActedOn, int waitSeconds) {
            this(known, rebuildMiBPerSecond, lastActedOn, waitSeconds, 4);
        }

        public boolean reads(Order order) {
            return format != null || !(order instanceof Order.SinceFormat4);
        }
    }

    /** All of the node's open orders, oldest first. One that was just answered may still be listed. */
    public record Orders(List<Delivery> orders, int rebuildMiBPerSecond) {}

    /** An order, who it is for, and the event that issued it. The node stores the recovery record, {@code note}, before it acts. An order that it knows comes without one. */
    public record Delivery(
            OrderId id,
            ClusterId clusterId,
            NodeId nodeId,
            LogMark issuedBy,
            Order order,
            @Nullable VolumeRecoveryRecord note,
            @Nullable OperationId operationId) {
        public Delivery(OrderId id, ClusterId clusterId, NodeId nodeId, LogMark issuedBy, Order order) {
            this(id, clusterId, nodeId, issuedBy, order, null, null);
        }
    }

    /** There is a {@code target} if the order was that target's own. */
    public record Result(
            OrderId orderId,
            VolumeId volumeId,
            Epoch epoch,
            Outcome outcome,
            @Nullable ReplicaReport replica,
            @Nullable TargetName target) {}

    public record Report(Finding finding) {}

    /** {@code atNanos} is on the node's monotonic clock, so that rates depend neither on the network's delays nor on the time of day. */
    public record IoReport(long atNanos, List<VolumeCounters> volumes) {}

    public record VolumeCounters(VolumeId volumeId, IoCounters counters) {}

    /** It has the limits of each reported volume that is attached to the node, even if they are none. */
    public record IoPolicy(int holdIoSeconds, List<VolumePolicy> volumes) {}

    /** {@code held} is whether the log has its I/O as held, which the node puts right with a finding. */
    public record VolumePolicy(VolumeId volumeId, Limits limits, boolean held) {}
}
