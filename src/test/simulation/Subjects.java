package simulation;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;

/** What an order is about, or null. */
final class Subjects {
    private Subjects() {}

    static ReplicaId replicaOf(Order order) {
        return order instanceof Order.OnReplica about ? about.replicaId() : null;
    }

    static AttachmentId attachmentOf(Order order) {
        if (order instanceof Order.StartEngine start) {
            return start.attachmentId();
        } else if (order instanceof Order.StopAttachment stop) {
            return stop.attachmentId();
        } else if (order instanceof Order.SwitchLayers move) {
            return move.attachmentId();
        }
        return order instanceof Order.OnEngine repair ? repair.attachmentId() : null;
    }
}
