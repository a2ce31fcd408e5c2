package dev.holdfast.aggregates.volume.transfer;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.lifecycle.CreateRules;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.aggregates.volume.step.ServingStep;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.LoseSource;
import dev.holdfast.commands.VolumeCommand.ReleaseOriginal;
import dev.holdfast.commands.VolumeCommand.SupplySource;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaCreated;
import dev.holdfast.commands.event.TransferEvent.ServerChosen;
import dev.holdfast.commands.event.TransferEvent.SourceReleased;
import dev.holdfast.commands.event.TransferEvent.SourceSupplied;
import dev.holdfast.commands.event.TransferEvent.TransferServed;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.volume.Placement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Creating a volume that has content. A clone's replicas each copy the original's snapshot. An import's client writes to the
 * first replica, which the others then copy. The volume is ready only when all of them are whole.
 */
public final class ImportRules {
    private ImportRules() {}

    public static void handle(VolumeChange change, VolumeCommand.BetweenVolumes command) {
        if (command instanceof ReleaseOriginal release) {
            ExportRules.release(change, release);
            return;
        }
        Operation create =
                change.volume().operations().ofKind(OperationKind.CREATE).orElse(null);
        if (create == null || !create.isActive()) {
            return;
        }
        change.actFor(create);
        if (command instanceof LoseSource lost) {
            Reason why = lost.reason();
            Reason.Code code = why.code() == Reason.Code.SOURCE_DAMAGED ? why.code() : Reason.Code.SOURCE_LOST;
            change.stop(create, new Reason(code, why.detail(), why.eventId()));
        } else if (command instanceof SupplySource supply
                && supply.size().exceeds(change.volume().size())) {
            String detail = "The original has grown to " + supply.size() + ", which does not fit.";
            change.stop(create, new Reason(Reason.Code.SOURCE_LOST, detail, null));
        } else if (command instanceof SupplySource supply) {
            change.lead(new SourceSupplied(supply.endpoint(), supply.digest()));
        }
    }

    /** There is a {@code reason} if the clone is given up. */
    public static void releaseSource(VolumeChange change, Operation create, @Nullable Reason reason) {
        Optional.ofNullable(change.volume().layout().source())
                .map(VolumeSource::copyOf)
                .ifPresent(original ->
                        change.emit(create.id(), new SourceReleased(original.volumeId(), reason == null, reason)));
    }

    public static final class AwaitSource implements StepRule {

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.last(SourceSupplied.class).isPresent();
        }
    }

    public static final class Open extends OrderStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Placement first = change.volume().replicas().all().get(0).placement();
            change.emit(new ServerChosen(first));
            CreateRules.orderReplica(change, first);
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            Volume volume = change.volume();
            if (outcome instanceof Outcome.Done && order.order() instanceof Order.CreateReplica create) {
                change.order(
                        order.node(),
                        new Order.OpenUpload(volume.id(), volume.epoch(), create.replicaId(), operation.id()));
            } else if (outcome instanceof Outcome.Exported exported) {
                change.lead(new TransferServed(exported.endpoint(), volume.size(), null, null));
            } else {
                FailureRules.orderFailed(change, operation, order.node(), outcome);
            }
        }
    }

    public static final class Seal extends OrderStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Placement first = operation.fact(ServerChosen.class).replica();
            change.order(
                    first.node(),
                    new Order.SealUpload(
                            change.volume().id(), change.volume().epoch(), first.replicaId(), operation.id()));
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Exported exported) {
                change.emit(new ReplicaCreated(EachReplicaStep.replicaOf(order), order.node()));
                change.emit(new SourceSupplied(exported.endpoint(), null));
            } else {
                FailureRules.orderFailed(change, operation, order.node(), outcome);
            }
        }
    }

    public static final class Fill extends CreateRules.CreateReplicas {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            SourceSupplied source = operation.fact(SourceSupplied.class);
            for (Replica replica : volume.replicas().having(Replica.Standing.CREATING)) {
                change.order(
                        replica.node(),
                        new Order.FillReplica(
                                volume.id(),
                                volume.epoch(),
                                replica.id(),
                                replica.placement().diskId(),
                                volume.shape(),
                                operation.id(),
                                source.endpoint(),
                                source.digest()));
            }
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Failed failed && failed.code() == FailureCode.DIFFERS) {
                change.stop(
                        operation,
                        change.reason(
                                Reason.Code.SOURCE_DAMAGED,
                                order.node() + ": " + failed.detail()
                                        + " Try again when the original has been scrubbed."));
            } else {
                super.answered(change, operation, order, outcome);
            }
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            super.conclude(change, operation);
            ServingStep.stopServing(change, operation);
            releaseSource(change, operation, null);
        }
    }
}
