package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.ServingStep;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.TrimReplica;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order.VerifyReplica;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Optional;

/** Removing one replica. The last in-sync replica goes only with its volume. */
public final class ReplicaRemovalRules {
    private ReplicaRemovalRules() {}

    public static Reply removeReplica(VolumeChange change, ReplicaId id) {
        Volume volume = change.volume();
        Optional<Operation> running = volume.operations().removalOf(id);
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        }
        Replica replica = existing(volume, id);
        Conflicts.refuseIfBusy(volume, OperationKind.REMOVE_REPLICA);
        if (replica.isInSync() && volume.replicas().inSync().size() == 1) {
            throw RefusalCode.LAST_REPLICA.exception(
                    id + " is the only in-sync replica of " + volume.name() + ".",
                    "Wait until another is in sync, or delete the volume.");
        }
        if (replica.isInSync()
                && (volume.replicas().faulted()
                        || (volume.attachment().isEmpty() && volume.permit().isOpen()))) {
            throw FailureRules.faulted(volume);
        }
        OperationId operation = beginRemoval(change, replica);
        if (replica.isInSync()) {
            ReconfigureRules.reconfigure(change);
        } else {
            volume.operations()
                    .activeRepair()
                    .filter(repair -> repair.isAbout(id))
                    .ifPresent(repair -> change.stop(repair, change.overtaken()));
        }
        return new Reply.Accepted(operation);
    }

    /** It starts even beside a detach, since nothing else would ever delete what has been discarded. */
    public static void removeDiscarded(VolumeChange change, ReplicaId id) {
        if (change.volume().operations().removalOf(id).isEmpty()) {
            beginRemoval(change, existing(change.volume(), id));
        }
    }

    private static OperationId beginRemoval(VolumeChange change, Replica replica) {
        OperationId operation = change.start(OperationKind.REMOVE_REPLICA);
        change.lead(new RemovalRequested(replica.id(), replica.node()));
        return operation;
    }

    /**
     * The planner's removal. A failed replica is kept until its successor is in sync. During a dispute, any member may have the only good copy,
     * and so it may until a scrub has looked for suspected damage, or checked what was copied from a single source.
     */
    public static Reply trim(VolumeChange change, TrimReplica command) {
        ReplicaId id = command.replicaId();
        Volume volume = change.volume();
        long others = volume.replicas().inSync().stream()
                .filter(replica -> !replica.id().equals(id))
                .count();
        boolean spare = others >= volume.present().spec().replicaCount()
                && !volume.replicas().faulted();
        boolean kept = (volume.replicas().isInSync(id) && !volume.scrubbing().isDisputed())
                || volume.replicas().has(id, Replica.Standing.FAILED);
        if (!spare || !kept || !volume.isSetKnown() || ServingStep.isServing(volume, id)) {
            return new Reply.Noted();
        }
        return command.mayScrub() && volume.replicas().isInSync(id) && ScrubRules.needsCheck(volume)
                ? ScrubRules.checkCopies(change)
                : removeReplica(change, id);
    }

    /** The operator's removal. */
    public static Reply request(VolumeChange change, ReplicaId id) {
        Volume volume = change.volume();
        if (volume.scrubbing().suspected()
                && volume.replicas().isInSync(id)
                && volume.replicas().inSync().size() > 1) {
            throw RefusalCode.LAST_REPLICA.exception(
                    id + " may have the only good copy of the data that is damaged in " + volume.name() + ".",
                    "Wait until the volume has been scrubbed.");
        }
        if (volume.scrubbing().isDisputed()
                && volume.replicas().isInSync(id)
                && volume.replicas().inSync().size() > 1) {
            throw RefusalCode.LAST_REPLICA.exception(
                    id + " may have the only good copy of the data that is in dispute in " + volume.name() + ".",
                    "Name the replica to keep first: holdfast volume scrub " + volume.name() + " --prefer NODE");
        }
        return removeReplica(change, id);
    }

    static Replica existing(Volume volume, ReplicaId id) {
        return volume.replicas()
                .find(id)
                .orElseThrow(() -> RefusalCode.REPLICA_NOT_FOUND.exception(
                        volume.name() + " has no replica " + id + ".",
                        "List its replicas with 'holdfast volume get " + volume.name() + "'."));
    }

    /**
     * No engine has run without the replica, so the others are only known to be there from the record. One that fails
     * its check is dropped, and if that was the last, the fault takes the leaving replica back.
     */
    public static final class VerifySurvivor implements StepRule {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            if (isNeeded(change.volume(), operation)) {
                change.volume().replicas().inSync().forEach(replica -> FailureRules.orderVerify(change, replica));
            }
        }

        @Override
        public void overdue(VolumeChange change, Operation operation) {
            FailureRules.reinstate(
                    change,
                    change.volume().replicas().get(operation.subject().replicaId()),
                    change.reason(Reason.Code.TIMED_OUT, "No other replica confirmed that it is there."));
            // An engine that is on its way has to have the whole set, which has just grown.
            ReconfigureRules.reconfigure(change);
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {

            return !isNeeded(volume, operation)
                    || volume.replicas().inSync().stream()
                            .anyMatch(replica -> !volume.orders().has(VerifyReplica.class, replica.id()));
        }

        private static boolean isNeeded(Volume volume, Operation operation) {
            return volume.is(Lifecycle.Stage.READY)
                    && volume.replicas()
                            .stillWhole()
                            .contains(operation.subject().replicaId());
        }
    }
}
