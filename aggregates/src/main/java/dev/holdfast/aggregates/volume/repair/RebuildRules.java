package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.lifecycle.CreateRules;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.ServingStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.EngineEvent.ReplicaExported;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CopyReplica;
import dev.holdfast.commands.order.Order.SpliceReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.volume.Placement;
import java.util.Optional;

/**
 * Making a new replica. Every step is admitted only in the epoch that the rebuild started in, and the target counts
 * as in sync only if its splice is confirmed in that epoch too.
 */
public final class RebuildRules {
    private RebuildRules() {}

    /** With {@code spare}, the volume may go one replica over its count. */
    public static Reply start(VolumeChange change, Placement target, NodeRef engineNode, boolean spare) {
        Volume volume = change.volume();
        boolean wanted = volume.isShortOfReplicas()
                || (spare
                        && volume.replicas().inSync().size()
                                == volume.present().spec().replicaCount());
        boolean placeTaken = volume.replicas().find(target.replicaId()).isPresent()
                || volume.replicas().hasInSyncOn(target.node());
        if (!RepairRules.canStart(volume, OperationKind.REBUILD) || !wanted || placeTaken || volume.isLocal()) {
            return new Reply.Noted();
        }
        OperationId id = RepairRules.start(change, OperationKind.REBUILD, engineNode);
        int snapshots = volume.layout().snapshots().size()
                - volume.layout().in(SnapshotState.CREATING).size();
        change.lead(new RebuildStarted(
                id,
                target,
                volume.size(),
                change.volume().epoch(),
                snapshots == 0 ? null : snapshots,
                volume.spaceNeededBy(target.replicaId())));
        return new Reply.Accepted(id);
    }

    public static final class CreateTarget extends RepairStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            CreateRules.orderReplica(change, operation.subject());
        }
    }

    public static final class ServeLayers extends ServingStep {

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            return new Order.ServeLayers(volume.id(), volume.epoch(), replica, operation.id());
        }

        @Override
        protected Optional<TransferEvent> served(Volume volume, Operation operation, Outcome outcome) {
            return outcome instanceof Outcome.Layered layered && layered.endpoint() != null
                    ? Optional.of(new TransferEvent.LayersServed(layered.endpoint(), layered.layers()))
                    : Optional.empty();
        }
    }

    /** Takes the place of {@link CreateTarget} for a volume with snapshots. The copy then fills the layer on top of them. */
    public static final class FetchLayers extends RepairStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            Placement target = operation.subject();
            TransferEvent.LayersServed source = operation.fact(TransferEvent.LayersServed.class);
            change.order(
                    target.node(),
                    new Order.FetchLayers(
                            volume.id(),
                            volume.epoch(),
                            target.replicaId(),
                            target.diskId(),
                            volume.shape(),
                            operation.id(),
                            source.endpoint(),
                            source.layers()));
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            ServingStep.stopServing(change, operation);
        }
    }

    public static final class ExportTarget extends RepairStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            ReconfigureRules.orderExport(change, operation.subject());
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Exported exported
                    && operation.isAbout(exported.endpoint().replicaId())) {
                change.emit(new ReplicaExported(exported.endpoint()));
            } else {
                failed(change, operation, order, outcome);
            }
        }
    }

    public static final class Copy extends RepairStep {
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return super.admits(volume, operation) && volume.engine().isRunning();
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            RepairRules.orderOnEngine(change, operation, CopyReplica::new);
        }
    }

    public static final class Splice extends RepairStep {
        /** A target that was not copied to the end must never serve a read. */
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return super.admits(volume, operation) && operation.hasFinished(Step.COPY);
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            EngineTerms terms = RepairRules.termsWithTarget(change.volume(), operation);
            RepairRules.orderOnEngine(
                    change,
                    operation,
                    (volume, epoch, attachment, rebuild, target) ->
                            new SpliceReplica(volume, epoch, attachment, rebuild, target, terms));
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            change.lead(new RebuildCompleted(operation.id(), operation.subject()));
        }
    }

    /** Deleting a target that a live engine holds would hang that engine's I/O. */
    public static final class FenceTarget implements StepRule {

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return !operation.hasTaken(Step.COPY)
                    || (operation.epoch().isBefore(volume.epoch()) && (volume.isSettled() || isPastDraining(volume)));
        }

        /** Such a detach may wait for a dead node for ever, and must not keep another node's slot meanwhile. */
        private static boolean isPastDraining(Volume volume) {
            return volume.operations()
                    .ofKind(OperationKind.DETACH)
                    .filter(detach -> detach.hasFinished(Step.STOP_ATTACHMENT) && detach.isOverdue())
                    .isPresent();
        }
    }
}
