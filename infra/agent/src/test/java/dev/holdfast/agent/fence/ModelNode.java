package dev.holdfast.agent.fence;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.agent.AgentProtocol.LogMark;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** A node that obeys the fence, with its disk and processes as plain values. */
final class ModelNode {
    static final Ids IDS = new Ids(new Random(1));
    static final VolumeId VOLUME = VolumeId.next(IDS);
    static final DiskId DISK = DiskId.next(IDS);
    static final Size SIZE = Size.mebibytes(8);
    static final Fence FENCE = new Fence(ClusterId.next(IDS), NodeId.next(IDS), Set.of(DISK));

    /** Everything that was made, served or started, and every tombstone, in order. */
    final List<Order> carriedOut = new ArrayList<>();

    VolumeRecord stored = VolumeRecord.EMPTY;

    private final Map<ReplicaId, ReplicaStamp> stamps = new HashMap<>();
    private final Map<ReplicaId, Epoch> exports = new HashMap<>();
    private final Map<AttachmentId, Epoch> engines = new HashMap<>();

    static Delivery delivery(ClusterId cluster, NodeId node, Order order) {
        return new Delivery(OrderId.next(IDS), cluster, node, new LogMark(1, EventId.next(IDS)), order);
    }

    void crashProcesses() {
        exports.clear();
        engines.clear();
    }

    FenceVerdict take(Order order) {
        FenceVerdict decision =
                FENCE.decide(delivery(FENCE.clusterId(), FENCE.nodeId(), order), stored, observe(order));
        if (decision instanceof FenceVerdict.Accepted accepted) {
            stored = accepted.next();
        }
        if (decision instanceof FenceVerdict.Proceed proceed) {
            carriedOut.add(order);
            act(order, proceed.stamp());
        }
        return decision;
    }

    Observed observe(Order order) {
        ReplicaId replica = replicaOf(order);
        return replica != null
                ? Observed.replica(stamps.get(replica), exports.containsKey(replica), exports.get(replica))
                : Observed.attachment(engines.get(attachmentOf(order)), false);
    }

    static ReplicaId replicaOf(Order order) {
        return field(order, "replicaId").map(ReplicaId::new).orElse(null);
    }

    static AttachmentId attachmentOf(Order order) {
        return field(order, "attachmentId").map(AttachmentId::new).orElse(null);
    }

    private static Optional<String> field(Order order, String name) {
        return Optional.ofNullable(Json.MAPPER.valueToTree(order).path(name).textValue());
    }

    private void act(Order order, ReplicaStamp stamp) {
        if (stamp != null) {
            stamps.put(stamp.replicaId(), stamp);
        }
        if (order instanceof Order.ExportReplica export) {
            exports.put(export.replicaId(), export.epoch());
        } else if (order instanceof Order.WithdrawExport withdraw) {
            exports.remove(withdraw.replicaId());
            stamps.put(withdraw.replicaId(), stamps.get(withdraw.replicaId()).flushed());
        } else if (order instanceof Order.DeleteReplica delete) {
            exports.remove(delete.replicaId());
            stamps.remove(delete.replicaId());
        } else if (order instanceof Order.StartEngine start) {
            engines.put(start.attachmentId(), start.epoch());
        } else if (order instanceof Order.StopAttachment stop) {
            engines.remove(stop.attachmentId());
            stored = stored.answered(stop.attachmentId(), new Outcome.Stopped(true, List.of()));
        }
    }
}
