package dev.holdfast.aggregates.volume.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompensated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order.DeleteReplica;
import java.util.List;
import java.util.Optional;

/** Deleting a volume, and the step that deletes replicas for any operation. */
public final class DeleteRules {
    private DeleteRules() {}

    public static Reply delete(VolumeChange change) {
        Volume volume = change.volume();
        Optional<Operation> running = volume.operations().ofKind(OperationKind.DELETE);
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        }
        DetachRules.requireNoClient(volume);
        Conflicts.refuseIfBusy(volume, OperationKind.DELETE);
        OperationId id = change.start(OperationKind.DELETE);
        if (volume.is(Lifecycle.Stage.DELETED)) {
            change.succeed(id);
        } else {
            change.lead(new DeleteRequested());
            Conflicts.overtake(change, OperationKind.DELETE, id);
        }
        return new Reply.Accepted(id);
    }

    /** Past its deadline the step ends anyway. The order stays open, and the space reserved, until the node returns. */
    public static final class DeleteReplicas implements StepRule {
        /** No replica is deleted while an engine may hold it, or while it may be the last. */
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return switch (operation.kind()) {
                case DELETE -> true;
                case CREATE -> operation.isAbandoned();
                case REBUILD -> operation.hasFinished(Step.FENCE_TARGET);
                case REMOVE_REPLICA -> operation.hasFinished(Step.VERIFY_SURVIVOR);
                default -> false;
            };
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();

            for (Replica replica : doomed(volume, operation)) {
                if (replica.standing() != Replica.Standing.DISCARDED) {
                    change.emit(new ReplicaDiscarded(replica.id(), replica.node()));
                }
                if (!volume.orders().has(DeleteReplica.class, replica.id())) {
                    change.order(replica.node(), new DeleteReplica(volume.id(), volume.epoch(), replica.id()));
                }
            }
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.isOverdue() || doomed(volume, operation).isEmpty();
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            if (operation.is(OperationKind.REBUILD)) {
                change.emit(new RebuildCompensated(
                        operation.id(),
                        operation.subject(),
                        requireNonNull(operation.verdict()).reason()));
            } else if (operation.replica() == null && change.volume().is(Lifecycle.Stage.DELETING)) {
                change.emit(new VolumeDeleted(change.volume().name()));
            }
        }

        private static List<Replica> doomed(Volume volume, Operation operation) {
            return volume.replicas().all().stream()
                    .filter(replica -> operation.replica() == null || operation.isAbout(replica.id()))
                    .toList();
        }
    }
}
