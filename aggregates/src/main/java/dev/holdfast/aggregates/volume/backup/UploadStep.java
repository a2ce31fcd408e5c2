package dev.holdfast.aggregates.volume.backup;

import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.aggregates.volume.transfer.SnapshotCheckStep;
import dev.holdfast.commands.VolumeCommand.ForgetBackup;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.event.BackupEvent.BackupPlanned;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.TransferEvent.ServerChosen;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Has a replica that passed the check send the snapshot to the target. It lists the backup only if the bytes that it has read have the
 * check's digest. If it fails or falls silent, another replica goes on from what is stored.
 */
public final class UploadStep extends OrderStep {
    /** A replica that has left the set may have its layers changed under the reader. */
    public static void settle(VolumeChange change) {
        for (Operation operation : change.volume().operations().all()) {
            Volume volume = change.volume();
            if (operation.currentStep().equals(Optional.of(Step.UPLOAD_BACKUP))
                    && operation.last(BackupCompleted.class).isEmpty()
                    && volume.orders().forward(operation).stream()
                            .noneMatch(open -> volume.replicas().isInSync(EachReplicaStep.replicaOf(open)))) {
                change.actFor(operation);
                handOver(change, operation);
            }
        }
    }

    @Override
    public boolean isDone(Volume volume, Operation operation) {
        return operation.last(BackupCompleted.class).isPresent();
    }

    @Override
    public boolean admits(Volume volume, Operation operation) {
        return operation.hasFinished(Step.CHECK_SNAPSHOT);
    }

    @Override
    public void begin(VolumeChange change, Operation operation) {
        checked(change.volume(), operation)
                .findFirst()
                .ifPresentOrElse(replica -> order(change, operation, replica), () -> again(change, operation));
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        BackupBase base = operation.fact(BackupPlanned.class).base();
        FailureCode code = outcome instanceof Outcome.Failed failed ? failed.code() : null;
        if (outcome instanceof Outcome.Uploaded done) {
            BackupRules.complete(change, operation, done);
        } else if (code == FailureCode.DIFFERS) {
            String detail = "The replica on " + order.node()
                    + " was damaged while it was read. Try again when the volume has been scrubbed.";
            SnapshotCheckStep.copyDiffered(change, operation, change.reason(Reason.Code.SOURCE_DAMAGED, detail), false);
        } else if (code == FailureCode.NO_BACKUP && base != null) {
            BackupRules.forget(
                    change,
                    new ForgetBackup(
                            change.volume().id(),
                            BackupRules.requestOf(operation).target(),
                            base.backupId()));
            again(change, operation);
        } else {
            untried(change.volume(), operation)
                    .ifPresentOrElse(
                            next -> order(change, operation, next),
                            () -> super.answered(change, operation, order, outcome));
        }
    }

    /** If every replica has had its turn, the backup waits for the node. */
    @Override
    public void nodeAway(VolumeChange change, Operation operation, NodeRef node) {
        if (change.volume().replicas().inSync().stream().anyMatch(replica -> turnsOf(operation, replica) == 0)) {
            handOver(change, operation);
        }
    }

    private static void handOver(VolumeChange change, Operation operation) {
        change.cancelOrders(open -> open.belongsTo(operation.id()));
        untried(change.volume(), operation)
                .ifPresentOrElse(next -> order(change, operation, next), () -> again(change, operation));
    }

    private static void again(VolumeChange change, Operation operation) {
        BackupRules.plan(
                change,
                operation,
                change.reason(
                        Reason.Code.SOURCE_LOST,
                        "No replica could check the snapshot and then send it. Its nodes are away, failing, or yet to be upgraded."));
    }

    private static void order(VolumeChange change, Operation operation, Replica replica) {
        Volume volume = change.volume();
        change.emit(new ServerChosen(replica.placement()));
        BackupRequested request = BackupRules.requestOf(operation);
        VolumeSpec spec = volume.present().spec();
        change.order(
                replica.node(),
                new Order.UploadBackup(
                        volume.id(),
                        volume.epoch(),
                        replica.id(),
                        operation.id(),
                        request.target(),
                        new Order.UploadBackup.Description(
                                request.backupId(),
                                request.name(),
                                volume.name(),
                                spec.replicaCount(),
                                spec.labels(),
                                request.schedule()),
                        request.snapshotId(),
                        operation.fact(BackupPlanned.class).base(),
                        SnapshotCheckStep.digestOf(volume, operation, replica.id())
                                .orElseThrow()));
    }

    private static Optional<Replica> untried(Volume volume, Operation operation) {
        return checked(volume, operation)
                .filter(replica -> turnsOf(operation, replica) == 0)
                .findFirst();
    }

    /** The client's node comes last, since compressing takes processor time. */
    private static Stream<Replica> checked(Volume volume, Operation operation) {
        List<Replica> replicas = new ArrayList<>(SnapshotCheckStep.sources(volume, operation));
        Collections.rotate(replicas, volume.id().value().hashCode());
        Optional<NodeRef> client = volume.clientAttachment().map(Attachment::node);
        return replicas.stream()
                .filter(replica -> SnapshotCheckStep.digestOf(volume, operation, replica.id())
                        .isPresent())
                .sorted(Comparator.<Replica>comparingInt(replica -> turnsOf(operation, replica))
                        .thenComparing(replica -> client.equals(Optional.of(replica.node()))));
    }

    private static int turnsOf(Operation operation, Replica replica) {
        return Collections.frequency(operation.facts(), new ServerChosen(replica.placement()));
    }
}
