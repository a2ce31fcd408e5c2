package dev.holdfast.commands;

import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import org.jspecify.annotations.Nullable;

/** Everything that can be asked of a backup target. */
public sealed interface TargetCommand extends Command {
    String PREFIX = "target:";

    TargetName target();

    @Override
    default String aggregateId() {
        return aggregateId(target());
    }

    static String aggregateId(TargetName target) {
        return PREFIX + target;
    }

    static TargetName targetOf(String aggregateId) {
        return new TargetName(aggregateId.substring(PREFIX.length()));
    }

    // From users and schedules.

    /** The server has seen that the address can be written, and holds the store {@code storeId}. */
    record SetTarget(TargetName target, TargetAddress address, String storeId) implements TargetCommand {}

    record RemoveTarget(TargetName target, boolean force) implements TargetCommand {}

    record DeleteBackup(TargetName target, BackupRef backup, BackupName name) implements TargetCommand {}

    record VerifyBackup(TargetName target, BackupRef backup, BackupName name) implements TargetCommand {}

    record CancelJob(TargetName target, OperationId operationId) implements TargetCommand {}

    // From sagas and planners.

    /** Removes what an abandoned backup has left. */
    record DiscardBackup(TargetName target, BackupRef backup, BackupName name) implements TargetCommand {}

    record StartCleanUp(TargetName target, VolumeId volumeId) implements TargetCommand {}

    /** Has the node take the step, in place of whoever has the order {@code replaces}. */
    record AssignJob(
            TargetName target,
            OperationId operationId,
            Step step,
            NodeRef node,
            @Nullable OrderId replaces) implements TargetCommand {}

    // From agents.

    record ReportJob(TargetName target, NodeId nodeId, OrderId orderId, Outcome outcome) implements TargetCommand {}
}
