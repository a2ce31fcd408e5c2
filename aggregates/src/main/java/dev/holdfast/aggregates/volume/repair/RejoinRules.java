package dev.holdfast.aggregates.volume.repair;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.event.EngineEvent.ReplicaExported;
import dev.holdfast.commands.event.ReplicaEvent.RejoinRuledOut;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CheckUnwritten;
import dev.holdfast.commands.order.Order.RejoinReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.stream.Stream;

/**
 * Taking a failed replica back. It first gets the volume's layers, and then the engine copies to it what its map says that the replica has
 * missed. A catch-up that stops short leaves the replica failed, and the next one finds equal what this one has copied.
 */
public final class RejoinRules {
    private RejoinRules() {}

    public static Reply start(VolumeChange change, StartRejoin command) {
        Volume volume = change.volume();
        ReplicaId id = command.replicaId();
        if (!RepairRules.canStart(volume, OperationKind.REJOIN)
                || !volume.replicas().has(id, Replica.Standing.FAILED)
                || !volume.isShortOfReplicas()) {
            return new Reply.Noted();
        }
        NodeRef node = volume.replicas().get(id).node();
        if (!volume.rejoinable().has(id) || volume.replicas().hasInSyncOn(node)) {
            change.emit(new RejoinRuledOut(id));
            return new Reply.Noted();
        }
        OperationId operation = RepairRules.start(change, OperationKind.REJOIN, command.engineNode());
        change.lead(new RejoinStarted(id, node));
        return new Reply.Accepted(operation);
    }

    /** The snapshots that were taken after the replica left. */
    private static List<SizedSnapshot> missed(Volume volume, ReplicaId replica) {
        List<SnapshotId> had = volume.layering().leftWith(replica).snapshots().stream()
                .filter(snapshot -> snapshot.is(SnapshotState.READY))
                .map(Snapshot::id)
                .toList();
        return volume.layout().in(SnapshotState.READY).stream()
                .filter(snapshot -> !had.contains(snapshot.id()))
                .map(snapshot -> new SizedSnapshot(snapshot.id(), requireNonNull(snapshot.sizeBytes())))
                .toList();
    }

    /** Trouble that may pass, as when a disk has yet to be mounted, leaves room for another attempt. */
    abstract static class RejoinStep extends RepairStep {
        @Override
        protected void failed(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            ReplicaId replica = operation.subject().replicaId();
            boolean aboutIt = !(order.order() instanceof Order.OnReplica about)
                    || about.replicaId().equals(replica);
            Outcome.Failed failure = outcome instanceof Outcome.Failed failed && aboutIt ? failed : null;
            if (failure != null
                    && (failure.code() == FailureCode.WRITTEN
                            || failure.code() == FailureCode.WRONG_IDENTITY
                            || (order.order() instanceof Order.OnReplica
                                    && !failure.faults().isEmpty()))) {
                change.emit(new RejoinRuledOut(replica));
            }
            super.failed(change, operation, order, outcome);
            // Its export of this epoch is used up.
            if (failure != null
                    && failure.code() == FailureCode.LOST
                    && change.volume().engine().isRunning()) {
                ReconfigureRules.reconfigure(change);
            }
        }
    }

    /** A replica that has missed an expansion is first prepared for it, as the others were. */
    public static final class Align extends RejoinStep {
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return super.admits(volume, operation) && volume.engine().isRunning();
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            ReplicaId id = operation.subject().replicaId();
            Shape had = volume.layering().leftWith(id).shape();
            List<SizedSnapshot> missed = missed(volume, id);
            List<SnapshotId> kept = volume.layout().in(SnapshotState.READY).stream()
                    .map(Snapshot::id)
                    .filter(snapshot ->
                            missed.stream().noneMatch(each -> each.snapshotId().equals(snapshot)))
                    .toList();
            change.order(
                    operation.subject().node(),
                    volume.size().exceeds(had.sizeBytes())
                            ? new Order.PrepareExpansion(volume.id(), volume.epoch(), id, had, volume.size())
                            : new Order.AlignLayers(
                                    volume.id(),
                                    volume.epoch(),
                                    id,
                                    volume.shape(),
                                    operation.id(),
                                    kept,
                                    missed,
                                    volume.rejoinable().causes().get(id) == Fault.Cause.IO_ERROR));
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Done && order.order() instanceof Order.PrepareExpansion) {
                begin(change, operation);
            } else {
                super.answered(change, operation, order, outcome);
            }
        }
    }

    public static final class Export extends RejoinStep {
        @Override
        public void begin(VolumeChange change, Operation operation) {
            ReconfigureRules.orderExport(change, operation.subject());
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Exported exported
                    && operation.isAbout(exported.endpoint().replicaId())) {
                change.emit(new ReplicaExported(exported.endpoint()));
                exportSnapshots(change, operation.subject());
            } else {
                super.answered(change, operation, order, outcome);
            }
        }

        private static void exportSnapshots(VolumeChange change, Placement returned) {
            Volume volume = change.volume();
            List<SnapshotId> missed = missed(volume, returned.replicaId()).stream()
                    .map(SizedSnapshot::snapshotId)
                    .toList();
            if (!missed.isEmpty()) {
                Stream.concat(
                                Stream.of(returned),
                                volume.replicas().inSync().stream().map(Replica::placement))
                        .forEach(replica -> change.order(
                                replica.node(),
                                new Order.ExportSnapshots(volume.id(), volume.epoch(), replica.replicaId(), missed)));
            }
        }
    }

    /** It only looks, so its failure need not cost the client a new epoch, as that of the next steps does. */
    public static final class Check extends RejoinStep {
        @Override
        public void begin(VolumeChange change, Operation operation) {
            RepairRules.orderOnEngine(change, operation, CheckUnwritten::new);
        }
    }

    public static final class CatchUp extends RejoinStep {
        @Override
        public void begin(VolumeChange change, Operation operation) {
            List<Endpoint> members = RepairRules.members(change.volume());
            List<SizedSnapshot> missed =
                    missed(change.volume(), operation.subject().replicaId());
            RepairRules.orderOnEngine(
                    change,
                    operation,
                    (volume, epoch, attachment, rejoin, target) ->
                            new Order.CatchUpReplica(volume, epoch, attachment, rejoin, target, members, missed));
        }
    }

    public static final class Rejoin extends RejoinStep {
        /** A replica that has not caught up must never serve a read. */
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return super.admits(volume, operation) && operation.hasFinished(Step.CATCH_UP);
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            EngineTerms terms = RepairRules.termsWithTarget(change.volume(), operation);
            RepairRules.orderOnEngine(
                    change,
                    operation,
                    (volume, epoch, attachment, rejoin, target) ->
                            new RejoinReplica(volume, epoch, attachment, rejoin, target, terms));
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            change.lead(new ReplicaRejoined(
                    operation.subject().replicaId(), operation.subject().node()));
        }
    }
}
