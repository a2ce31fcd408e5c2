package dev.holdfast.agent.fence;

import dev.holdfast.commands.order.Order;
import dev.holdfast.engine.replication.Job;

/** Says which of the engine's jobs an order asks for. */
public final class EngineOrders {
    private EngineOrders() {}

    public static Job.Id jobOf(Order.OnEngine order) {
        if (order instanceof Order.CopyReplica copy) {
            return new Job.Id(copy.rebuildId(), Job.Kind.COPY);
        } else if (order instanceof Order.SpliceReplica splice) {
            return new Job.Id(splice.rebuildId(), Job.Kind.SPLICE);
        } else if (order instanceof Order.ResyncReplica resync) {
            return new Job.Id(resync.resyncId(), Job.Kind.RESYNC);
        } else if (order instanceof Order.CheckUnwritten check) {
            return new Job.Id(check.rejoinId(), Job.Kind.CHECK_UNWRITTEN);
        } else if (order instanceof Order.RejoinReplica rejoin) {
            return new Job.Id(rejoin.rejoinId(), Job.Kind.REJOIN);
        }
        return new Job.Id(((Order.SwitchLayers) order).operationId(), Job.Kind.CUT);
    }
}
