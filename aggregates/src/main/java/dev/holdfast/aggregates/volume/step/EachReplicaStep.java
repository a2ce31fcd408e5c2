package dev.holdfast.aggregates.volume.step;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;

/** A step that is one order to each in-sync replica. A replica that leaves the set is not waited for. */
public abstract class EachReplicaStep extends OrderStep {
    protected abstract Order orderFor(Volume volume, Operation operation, ReplicaId replica);

    /** Records what the replicas have achieved together. */
    protected void achieved(VolumeChange change, Operation operation) {}

    @Override
    public void begin(VolumeChange change, Operation operation) {
        Volume volume = change.volume();
        volume.replicas()
                .inSync()
                .forEach(replica -> change.order(replica.node(), orderFor(volume, operation, replica.id())));
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (outcome instanceof Outcome.Failed && isForMember(change.volume(), order)) {
            FailureRules.orderFailed(change, operation, order.node(), outcome);
        }
    }

    @Override
    public boolean isDone(Volume volume, Operation operation) {
        return volume.orders().forward(operation).stream().noneMatch(open -> isForMember(volume, open));
    }

    @Override
    public final void conclude(VolumeChange change, Operation operation) {
        change.cancelOrders(open -> open.belongsTo(operation.id()));
        achieved(change, operation);
    }

    @Override
    public final boolean repeatsInNewEpoch() {
        return true;
    }

    public static ReplicaId replicaOf(OpenOrders.Open open) {
        return ((Order.OnReplica) open.order()).replicaId();
    }

    private static boolean isForMember(Volume volume, OpenOrders.Open open) {
        return volume.replicas().isInSync(replicaOf(open));
    }
}
