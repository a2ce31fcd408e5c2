package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Permit;
import dev.holdfast.aggregates.volume.state.ReplicaSet;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.Reconcile;
import dev.holdfast.commands.event.VolumeEvent.DifferenceFound;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Order.VerifyReplica;
import dev.holdfast.commands.order.Order.WithdrawExport;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Difference.MissingReplica;
import dev.holdfast.commands.volume.Difference.OrphanReplica;
import dev.holdfast.commands.volume.Difference.ReturnedReplica;
import dev.holdfast.commands.volume.Difference.StrayProcesses;
import java.util.Optional;

/**
 * Mending a difference between a node and the record. A report may be out of date, so it proves nothing by itself: a
 * file is deleted only if this volume's own history has deleted it before, and a replica is dropped only once an order
 * has confirmed that it is missing.
 */
public final class ReconcileRules {
    private ReconcileRules() {}

    public static Reply start(VolumeChange change, Reconcile command) {
        Optional<Order> mend = mend(change.volume(), command.node(), command.difference());
        if (mend.isEmpty() || Conflicts.mustWait(change.volume(), OperationKind.RECONCILE)) {
            return new Reply.Noted();
        }
        OperationId id = change.start(OperationKind.RECONCILE);
        change.lead(new DifferenceFound(command.node(), command.difference()));
        change.order(command.node(), mend.get());
        return new Reply.Accepted(id);
    }

    private static Optional<Order> mend(Volume volume, NodeRef node, Difference difference) {
        boolean cleaningUp = volume.orders().all().stream()
                .anyMatch(open -> open.node().equals(node) && open.order() instanceof Order.ByIdentity);
        if (cleaningUp) {
            return Optional.empty();
        } else if (difference instanceof OrphanReplica orphan
                && volume.replicas().deleted().contains(orphan.replicaId())) {
            return Optional.of(new DeleteReplica(volume.id(), volume.epoch(), orphan.replicaId()));
        } else if (difference instanceof MissingReplica missing && isWorthChecking(volume, node, missing.replicaId())) {
            return Optional.of(new VerifyReplica(volume.id(), volume.epoch(), missing.replicaId(), volume.size()));
        } else if (difference instanceof ReturnedReplica returned && isAwaited(volume, node, returned.replicaId())) {
            return askReturned(volume, returned.replicaId());
        } else if (difference instanceof StrayProcesses stray
                && volume.attachment()
                        .filter(current -> current.id().equals(stray.attachmentId()))
                        .isEmpty()) {
            return Optional.of(new StopAttachment(volume.id(), volume.epoch(), stray.attachmentId(), false));
        }
        return Optional.empty();
    }

    /** The last replica's server may still hold a deleted file open, and ending the attachment would destroy that only copy. */
    private static boolean isWorthChecking(Volume volume, NodeRef node, ReplicaId id) {
        ReplicaSet replicas = volume.replicas();
        return isMember(volume, node, id)
                && !replicas.faulted()
                && (replicas.inSync().size() > 1 || volume.attachment().isEmpty());
    }

    private static boolean isAwaited(Volume volume, NodeRef node, ReplicaId id) {
        return isMember(volume, node, id)
                && volume.replicas().faulted()
                && volume.attachment().isEmpty();
    }

    /** While the permit is open, a check cannot recover the volume. A withdrawal is answered with the state record, which may close it. */
    private static Optional<Order> askReturned(Volume volume, ReplicaId id) {
        Permit permit = volume.permit();
        if (!permit.isOpen()) {
            return Optional.of(new VerifyReplica(volume.id(), volume.epoch(), id, volume.size()));
        }
        return permit.members().contains(id) && !permit.settled().contains(id)
                ? Optional.of(new WithdrawExport(volume.id(), volume.epoch(), id))
                : Optional.empty();
    }

    private static boolean isMember(Volume volume, NodeRef node, ReplicaId id) {
        return volume.is(Lifecycle.Stage.READY)
                && volume.replicas().isInSync(id)
                && volume.replicas().get(id).node().equals(node);
    }

    public static final class AwaitMend implements StepRule {

        @Override
        public void overdue(VolumeChange change, Operation operation) {
            Reason reason =
                    change.reason(Reason.Code.TIMED_OUT, "The node did not answer in time. Its order stays open.");
            Abandonment.abandon(change, operation, OperationState.FAILED, reason);
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return !volume.orders().awaits(operation, Order.class);
        }
    }
}
