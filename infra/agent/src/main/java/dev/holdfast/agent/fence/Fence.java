package dev.holdfast.agent.fence;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.util.Set;
import java.util.function.Function;

/**
 * Decides whether this node may carry out an order. It checks, in this order:
 *
 * <ol>
 *   <li>that the order is for this cluster and this node;
 *   <li>that its epoch is not older than the stored one, unless it is {@link Order.ByIdentity} or only uploads a snapshot;
 *   <li>that what it would create, serve or start has no tombstone;
 *   <li>that the replica's stamp names the same cluster and volume, and has or was prepared for the size and the revert;
 *   <li>that an export or engine starts at most once in an epoch;
 *   <li>that an attachment does not go on over a replica or a frontend that lost its writes.
 * </ol>
 *
 * <p>Every accepted order raises the stored epoch to its own. A refused one changes nothing.
 */
public record Fence(ClusterId clusterId, NodeId nodeId, Set<DiskId> disks) {
    public Fence {
        disks = Set.copyOf(disks);
    }

    public FenceVerdict decide(Delivery delivery, VolumeRecord stored, Observed seen) {
        return decide(delivery, stored, next -> route(delivery.order(), next, seen));
    }

    /** Checks the identity and the epoch, and leaves the rest to rules that get the record with the order's epoch. */
    public FenceVerdict decide(Delivery delivery, VolumeRecord stored, Function<VolumeRecord, FenceVerdict> rules) {
        Order order = delivery.order();
        if (!delivery.clusterId().equals(clusterId) || !delivery.nodeId().equals(nodeId)) {
            return refuse(
                    FailureCode.WRONG_IDENTITY,
                    "The order is for %s of %s, and this is %s of %s."
                            .formatted(delivery.nodeId(), delivery.clusterId(), nodeId, clusterId));
        }
        if (!(order instanceof Order.ByIdentity || order instanceof Order.UploadBackup)
                && order.epoch().isBefore(stored.epoch())) {
            return refuse(
                    FailureCode.STALE,
                    "The order is for epoch %s, and this node has accepted epoch %s."
                            .formatted(order.epoch(), stored.epoch()));
        }
        return rules.apply(stored.raisedTo(order.epoch()));
    }

    private FenceVerdict route(Order order, VolumeRecord next, Observed seen) {
        ReplicaRules replicas = new ReplicaRules(this, next, seen);
        EngineRules engines = new EngineRules(next, seen);
        if (order instanceof Order.Making create) {
            return replicas.create(create);
        } else if (order instanceof Order.ExportReplica export) {
            return replicas.export(export);
        } else if (order instanceof Order.WithdrawExport withdraw) {
            return replicas.withdraw(withdraw);
        } else if (order instanceof Order.VerifyReplica verify) {
            return replicas.verify(verify);
        } else if (order instanceof Order.DeleteReplica delete) {
            return replicas.delete(delete);
        } else if (order instanceof Order.OnReplica layered) {
            return new LayerRules(replicas, next.using(layered.replicaId()), seen).decide(layered);
        } else if (order instanceof Order.SwitchLayers move) {
            return engines.running(move.attachmentId(), move.epoch());
        } else if (order instanceof Order.MendReplicas mend) {
            return engines.running(mend.attachmentId(), mend.epoch());
        } else if (order instanceof Order.StartEngine start) {
            return engines.start(start);
        } else if (order instanceof Order.StopAttachment stop) {
            return engines.stop(stop);
        } else if (order instanceof Order.RevokePermit) {
            return new FenceVerdict.Proceed(next, null);
        } else if (order instanceof Order.Repair repair) {
            return engines.repair(repair.attachmentId(), repair.epoch(), repair.target());
        }
        throw new IllegalArgumentException("The fence has no rule for " + order);
    }

    static FenceVerdict refuse(FailureCode code, String detail) {
        return new FenceVerdict.Refuse(Outcome.Failed.because(code, detail));
    }
}
