package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import java.util.List;

/**
 * What expansions, snapshots, their deletion and reverts share. They take turns, with each other and with repairs, so the
 * in-sync set can only shrink while one is at work.
 *
 * <p>An expansion or a revert is prepared on every replica, then decided here, and only then carried out. Every later order
 * names the decided {@link Shape}, so a replica that missed the word takes it on before it is used again.
 */
public final class LayoutRules {
    private LayoutRules() {}

    public static void requireUsable(Volume volume, OperationKind arriving) {
        Conflicts.refuseIfBusy(volume, arriving);
        if (volume.replicas().faulted()) {
            throw FailureRules.faulted(volume);
        }
    }

    /** The conclusions that hold whatever the command was. */
    public static void settle(VolumeChange change) {
        Volume volume = change.volume();
        if (volume.replicas().faulted()) {
            Abandonment.stopAll(
                    change,
                    operation -> operation.reshapes() || operation.readsSnapshot(),
                    change.reason(Reason.Code.VOLUME_FAULTED, "No in-sync replica can be used."));
        } else if (volume.isUnswitched() && volume.is(Attachment.Phase.ATTACHED)) {
            // Only for work that was admitted while the nodes could be reached: a new engine needs their agents.
            volume.operations()
                    .find(operation ->
                            operation.reshapes() && operation.isQueued() && !Conflicts.isBlocked(volume, operation))
                    .ifPresent(operation -> {
                        change.actFor(operation);
                        ReconfigureRules.reconfigure(change);
                    });
        }
    }

    /** An engine's exports have had their replicas take on the shape. Without one, each is told to, and is dropped if it does not. */
    public static final class Reshape extends EachReplicaStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            if (change.volume().attachment().isEmpty() && change.volume().is(Lifecycle.Stage.READY)) {
                super.begin(change, operation);
            }
        }

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            return new Order.ReshapeReplica(volume.id(), volume.epoch(), replica, volume.shape());
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (outcome instanceof Outcome.Failed && !operation.isAbandoned()) {
                FailureRules.drop(change, List.of(FailureRules.faultOf(replicaOf(order), outcome)));
            }
        }

        @Override
        public void overdue(VolumeChange change, Operation operation) {
            if (!operation.isAbandoned()) {
                FailureRules.drop(
                        change,
                        change.volume().orders().forward(operation).stream()
                                .map(open -> new Fault(
                                        replicaOf(open), Fault.Cause.UNREACHABLE, "Its node did not answer in time."))
                                .toList());
            }
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.isOverdue() || super.isDone(volume, operation);
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            if (change.volume().replicas().faulted() && !operation.isAbandoned()) {
                String detail =
                        "It was decided, but no replica has confirmed it. Each carries it out before its next use.";
                change.end(operation.id(), OperationState.FAILED, change.reason(Reason.Code.VOLUME_FAULTED, detail));
            }
        }
    }
}
