package dev.holdfast.aggregates.volume.lifecycle;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.LocalVolumeRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaCreated;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeCreated;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import org.jspecify.annotations.Nullable;

/** Creating a volume and changing what is asked of it. Only confirmed replicas make a volume ready; no request does. */
public final class CreateRules {
    private CreateRules() {}

    public static Reply create(VolumeChange change, CreateVolume command) {
        VolumeSpec spec = command.spec();
        long nodes = command.replicas().stream()
                .map(placement -> placement.node().id())
                .distinct()
                .count();
        if (nodes != spec.replicaCount() || command.replicas().size() != nodes) {
            throw new IllegalArgumentException("Each replica needs a node of its own: " + command);
        }
        LocalVolumeRules.checkCreate(command);
        OperationId id = change.start(OperationKind.CREATE);
        change.lead(CreateRequested.of(command.volumeId(), command.name(), spec, command.replicas(), command.from()));
        return new Reply.Accepted(id);
    }

    /** Records nothing, so a retry can never move the volume backwards. */
    public static Reply repeat(Volume volume, VolumeSpec spec, @Nullable VolumeSource from) {
        Lifecycle.Present present = volume.present();
        if (volume.is(Lifecycle.Stage.DELETING)) {
            throw RefusalCode.VOLUME_BUSY.exception(volume.name() + " is being deleted.", "Try again when it is gone.");
        }
        if (!spec.equals(present.spec()) && !spec.equals(present.firstSpec())) {
            VolumeSpec has = present.spec();
            throw RefusalCode.NAME_TAKEN.exception(
                    volume.name() + " already exists" + (has.local() ? " as a local volume" : "") + ", with "
                            + has.describe() + ".",
                    "Repeat those values, change the volume with PATCH, or choose another name.");
        }
        String origin = VolumeSource.describe(volume.layout().source());
        if (!origin.equals(VolumeSource.describe(from))) {
            throw RefusalCode.NAME_TAKEN.exception(
                    volume.name() + " already exists, and was created from " + origin + ".", "Choose another name.");
        }
        return new Reply.Accepted(present.createdBy());
    }

    public static Reply update(VolumeChange change, UpdateVolume command) {
        Volume volume = change.volume();
        Conflicts.refuseIfBusy(volume, OperationKind.UPDATE);
        VolumeSpec old = volume.present().spec();
        VolumeSpec spec = command.request().applyTo(old);
        if (!spec.size().equals(old.size())) {
            throw RefusalCode.SIZE_FIXED.exception(
                    volume.name() + " is " + old.size() + ", and an update cannot change that.",
                    "Leave the size out. To make the volume larger, expand it.");
        }
        OperationId id = change.start(OperationKind.UPDATE);
        if (!spec.equals(old)) {
            change.lead(VolumeUpdated.to(spec));
        }
        change.succeed(id);
        return new Reply.Accepted(id);
    }

    public static class CreateReplicas extends OrderStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            change.volume().replicas().all().forEach(replica -> orderReplica(change, replica.placement()));
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Done && order.order() instanceof Order.Making create) {
                change.emit(new ReplicaCreated(create.replicaId(), order.node()));
            } else {
                FailureRules.orderFailed(change, operation, order.node(), outcome);
            }
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return volume.replicas().having(Replica.Standing.CREATING).isEmpty();
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            change.lead(new VolumeCreated());
        }
    }

    public static void orderReplica(VolumeChange change, Placement placement) {
        Volume volume = change.volume();
        change.order(
                placement.node(),
                new CreateReplica(
                        volume.id(),
                        volume.epoch(),
                        placement.replicaId(),
                        placement.diskId(),
                        volume.size(),
                        volume.layout().revertId()));
    }
}
