package dev.holdfast.system.simulation;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.order.Order.VerifyReplica;
import dev.holdfast.commands.order.Order.WithdrawExport;

/** What an order is about, or null. */
final class Subjects {
    private Subjects() {}

    static ReplicaId replicaOf(Order order) {
        if (order instanceof CreateReplica create) {
            return create.replicaId();
        } else if (order instanceof ExportReplica export) {
            return export.replicaId();
        } else if (order instanceof WithdrawExport withdraw) {
            return withdraw.replicaId();
        } else if (order instanceof VerifyReplica verify) {
            return verify.replicaId();
        }
        return order instanceof DeleteReplica delete ? delete.replicaId() : null;
    }

    static AttachmentId attachmentOf(Order order) {
        if (order instanceof StartEngine start) {
            return start.attachmentId();
        }
        return order instanceof Order.OnEngine repair ? repair.attachmentId() : null;
    }
}
