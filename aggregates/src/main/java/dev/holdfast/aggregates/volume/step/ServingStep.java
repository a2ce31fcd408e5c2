package dev.holdfast.aggregates.volume.step;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.StepProgress;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.event.TransferEvent.ServerChosen;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A step that has one in-sync replica serve something. If that fails or stays silent, the next is asked. */
public abstract class ServingStep extends OrderStep {
    protected abstract Order orderFor(Volume volume, Operation operation, ReplicaId replica);

    /** Empty if the outcome is no success. */
    protected abstract Optional<TransferEvent> served(Volume volume, Operation operation, Outcome outcome);

    /** The replicas that may serve. */
    protected List<Replica> candidates(Volume volume, Operation operation) {
        return volume.replicas().inSync();
    }

    /** Whether some operation reads from the replica, or writes to it, outside any engine. */
    public static boolean isServing(Volume volume, ReplicaId replica) {
        return volume.operations().all().stream()
                .filter(Operation::readsSnapshot)
                .flatMap(operation -> operation.last(ServerChosen.class).stream())
                .anyMatch(chosen -> chosen.replica().replicaId().equals(replica));
    }

    /** A delete ends all that a replica serves, so one that has been discarded needs no word. */
    public static void stopServing(VolumeChange change, Operation operation) {
        Volume volume = change.volume();
        operation.all(ServerChosen.class).stream()
                .map(ServerChosen::replica)
                .distinct()
                .filter(server -> volume.replicas()
                        .find(server.replicaId())
                        .filter(replica -> replica.standing() != Replica.Standing.DISCARDED)
                        .isPresent())
                .forEach(server -> change.order(
                        server.node(),
                        new Order.StopServing(volume.id(), volume.epoch(), server.replicaId(), operation.id())));
    }

    @Override
    public final void begin(VolumeChange change, Operation operation) {
        Volume volume = change.volume();
        List<Replica> candidates = candidates(volume, operation);
        if (candidates.isEmpty()) {
            change.stop(
                    operation, change.reason(Reason.Code.SOURCE_LOST, "The replicas that could serve it have failed."));
            return;
        }
        Replica server = untried(volume, operation).orElse(candidates.get(0));
        change.emit(new ServerChosen(server.placement()));
        change.order(server.node(), orderFor(volume, operation, server.id()));
    }

    @Override
    public final void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        Runnable fail = () -> FailureRules.orderFailed(change, operation, order.node(), outcome);
        served(change.volume(), operation, outcome)
                .ifPresentOrElse(change::lead, () -> tryNext(change, operation, fail));
    }

    @Override
    public final void overdue(VolumeChange change, Operation operation) {
        tryNext(change, operation, () -> Abandonment.timedOut(change, operation));
    }

    @Override
    public final boolean repeatsInNewEpoch() {
        return true;
    }

    private void tryNext(VolumeChange change, Operation operation, Runnable otherwise) {
        if (untried(change.volume(), operation).isEmpty()) {
            otherwise.run();
        } else {
            change.cancelOrders(open -> open.belongsTo(operation.id()));
            StepProgress.begin(change, operation, operation.currentStep().orElseThrow());
        }
    }

    /** Each operation starts at another replica, so that one with an unreadable layer does not fail them all. */
    private Optional<Replica> untried(Volume volume, Operation operation) {
        List<Replica> replicas = new ArrayList<>(candidates(volume, operation));
        Collections.rotate(replicas, operation.id().value().hashCode());
        return replicas.stream()
                .filter(replica -> !operation.facts().contains(new ServerChosen(replica.placement())))
                .findFirst();
    }
}
