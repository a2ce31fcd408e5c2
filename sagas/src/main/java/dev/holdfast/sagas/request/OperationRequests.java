package dev.holdfast.sagas.request;

import dev.holdfast.commands.ClusterCommand.CancelClusterOperation;
import dev.holdfast.commands.NodeCommand.CancelDrain;
import dev.holdfast.commands.TargetCommand.CancelJob;
import dev.holdfast.commands.VolumeCommand.CancelOperation;
import dev.holdfast.commands.VolumeCommand.ReportTransfer;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.operation.OperationView;

/** The requests about an operation. {@code If-Match} names the operation's target. */
public final class OperationRequests {
    private OperationRequests() {}

    public static Intent cancel(ViewQueries views, OperationId id, IfMatch ifMatch) {
        OperationView operation = Lookups.operation(views, id);
        OperationView.Header header = operation.header();
        if (operation.hasEnded()) {
            return new Intent.Repeat(id);
        } else if (header.targetType() == AggregateType.NODE) {
            NodeId node = new NodeId(header.targetId());
            return Intent.send(new CancelDrain(node, id, ifMatch.on(node)));
        } else if (header.targetType() == AggregateType.BACKUP_TARGET) {
            return Intent.send(new CancelJob(new TargetName(header.target()), id));
        } else if (header.targetType() == AggregateType.CLUSTER) {
            return Intent.toCluster(views, ifMatch, () -> new CancelClusterOperation(id));
        }
        if (operation.replicaId() != null) {
            VolumeChecks.requireEngineNode(views, Lookups.volume(views, new VolumeName(header.target())));
        }
        VolumeId volume = new VolumeId(header.targetId());
        return Intent.send(new CancelOperation(volume, id, ifMatch.on(volume)));
    }

    /** The client of an import or an export is still at it, or is {@code done}. */
    public static Intent reportTransfer(ViewQueries views, OperationId id, boolean done, IfMatch ifMatch) {
        OperationView.Header header = Lookups.operation(views, id).header();
        if (header.kind() != OperationKind.CREATE && header.kind() != OperationKind.EXPORT) {
            throw noTransfer(id);
        }
        VolumeId volume = new VolumeId(header.targetId());
        return Intent.send(new ReportTransfer(volume, id, done, ifMatch.on(volume)));
    }

    public static RefusedException noTransfer(OperationId id) {
        return RefusalCode.NO_TRANSFER.exception(
                id + " is no import or export that is waiting for its client.",
                "See whether the operation has yet to get there, or has ended.");
    }
}
