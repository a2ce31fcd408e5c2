package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.attachment.AttachRules;
import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.LocalVolumeRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.RepairRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.SnapshotEvent.RevertRequested;
import dev.holdfast.commands.event.SnapshotEvent.VolumeReverted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Snapshot;
import java.util.Optional;

/** Taking a detached volume back to a snapshot. What was written since the newest snapshot is lost, and every snapshot stays. */
public final class RevertRules {
    private RevertRules() {}

    public static Reply revert(VolumeChange change, SnapshotId id) {
        Volume volume = change.volume();
        Optional<Operation> running = volume.operations()
                .ofKind(OperationKind.REVERT)
                .filter(operation -> !operation.isAbandoned()
                        && operation.fact(RevertRequested.class).snapshotId().equals(id));
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        }
        AttachRules.refuseIfStandby(volume);
        Snapshot snapshot = SnapshotRules.ready(volume, id);
        LocalVolumeRules.checkRevert(volume, snapshot);
        DetachRules.requireNoClient(volume);
        LayoutRules.requireUsable(volume, OperationKind.REVERT);
        OperationId operation = change.start(OperationKind.REVERT);
        change.lead(new RevertRequested(id, snapshot.name()));
        RepairRules.overtake(change, OperationKind.REVERT);
        return new Reply.Accepted(operation);
    }

    public static final class Prepare extends EachReplicaStep {

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            SnapshotId snapshot = operation.fact(RevertRequested.class).snapshotId();
            return new Order.PrepareRevert(
                    volume.id(), volume.epoch(), replica, volume.shape(), operation.id(), snapshot);
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            RevertRequested request = operation.fact(RevertRequested.class);
            change.lead(new VolumeReverted(request.snapshotId(), request.name(), operation.id()));
            // The writes that they differed in are gone.
            change.volume()
                    .replicas()
                    .having(Replica.Standing.DIVERGED)
                    .forEach(replica -> change.emit(new ReplicaResynced(replica.id(), replica.node())));
            ReconfigureRules.retireEngine(change);
        }
    }
}
