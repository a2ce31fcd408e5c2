package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Engine;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.ReplicaSet;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.StartResync;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order.ResyncReplica;
import dev.holdfast.commands.order.Outcome;
import java.util.List;

/** After an unclean stop, replicas may differ in unflushed blocks. They are made equal in place, by majority. One is the source, which wins a tie. */
public final class ResyncRules {
    private ResyncRules() {}

    public static Reply start(VolumeChange change, StartResync command) {
        Volume volume = change.volume();
        if (!RepairRules.canStart(volume, OperationKind.RESYNC)
                || !volume.replicas().has(command.replicaId(), Replica.Standing.DIVERGED)) {
            return new Reply.Noted();
        }
        OperationId id = RepairRules.start(change, OperationKind.RESYNC, command.engineNode());
        change.lead(new ResyncStarted(
                command.replicaId(), volume.replicas().get(command.replicaId()).node()));
        return new Reply.Accepted(id);
    }

    /**
     * The replica's files may be a copy from the middle of an attachment, so any member that is not in doubt is a better
     * source. Once an engine is ordered, the replica's export has said so too, and this word is late.
     */
    public static void distrust(VolumeChange change, ReplicaId id) {
        Volume volume = change.volume();
        Engine.Phase phase = volume.engine().phase();
        if (phase == Engine.Phase.STARTING
                || phase == Engine.Phase.RUNNING
                || !volume.is(Lifecycle.Stage.READY)
                || !volume.replicas().has(id, Replica.Standing.IN_SYNC)) {
            return;
        }
        List<ReplicaId> diverged = volume.replicas().having(Replica.Standing.DIVERGED).stream()
                .map(Replica::id)
                .toList();
        volume.replicas().having(Replica.Standing.IN_SYNC).stream()
                .filter(other -> !other.id().equals(id))
                .findFirst()
                .ifPresent(source -> {
                    change.emit(new ResyncRequired(source.id(), Immutables.plus(diverged, id)));
                    Abandonment.stopAll(
                            change,
                            operation -> operation.is(OperationKind.SNAPSHOT) && !operation.isQueued(),
                            change.overtaken());
                });
    }

    /** Names a new source when the old one is gone, and stops a resync that has no purpose left. */
    public static void keepSource(VolumeChange change) {
        ReplicaSet replicas = change.volume().replicas();
        if (replicas.having(Replica.Standing.IN_SYNC).isEmpty()
                && !replicas.inSync().isEmpty()) {
            FailureRules.requireResync(change);
        }
        Volume volume = change.volume();
        volume.operations()
                .ofKind(OperationKind.RESYNC)
                .filter(resync -> !volume.replicas().has(resync.subject().replicaId(), Replica.Standing.DIVERGED))
                .ifPresent(resync -> change.stop(resync, change.overtaken()));
    }

    public static final class Resync extends RepairStep {
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return super.admits(volume, operation) && volume.engine().isRunning();
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            RepairRules.orderOnEngine(change, operation, ResyncReplica::new);
        }

        /** The subject comes last, since the resync has no purpose once that is done. */
        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            super.answered(change, operation, order, outcome);
            if (outcome instanceof Outcome.Copied) {
                change.volume().replicas().having(Replica.Standing.DIVERGED).stream()
                        .filter(replica -> !operation.isAbout(replica.id()))
                        .forEach(replica -> change.emit(new ReplicaResynced(replica.id(), replica.node())));
            }
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            change.lead(new ReplicaResynced(
                    operation.subject().replicaId(), operation.subject().node()));
        }
    }
}
