package dev.holdfast.aggregates.volume;

import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order.ResyncReplica;
import dev.holdfast.commands.volume.VolumeCommand.StartResync;
import java.util.List;
import java.util.stream.Stream;

/** After an unclean stop, replicas may differ in unflushed blocks. One is the source; the others are made equal to it in place. */
final class Resyncing {
    private Resyncing() {}

    static Reply start(Change change, StartResync command) {
        Volume volume = change.volume();
        if (!Repairing.canStart(volume, OperationKind.RESYNC)
                || !volume.replicas().has(command.replicaId(), Replica.Standing.DIVERGED)) {
            return new Reply.Noted();
        }
        OperationId id = Repairing.start(change, OperationKind.RESYNC, command.engineNode());
        change.lead(new ResyncStarted(
                command.replicaId(), volume.replicas().get(command.replicaId()).node()));
        return new Reply.Accepted(id);
    }

    static void requireFromFirst(Change change) {
        List<ReplicaId> members =
                change.volume().replicas().inSync().stream().map(Replica::id).toList();
        change.emit(new ResyncRequired(members.get(0), members.subList(1, members.size())));
    }

    /**
     * The replica's files may be a copy from the middle of an attachment, so any member that is not in doubt is a better
     * source. Once an engine is ordered, the replica's export has said so too, and this word is late.
     */
    static void distrust(Change change, ReplicaId id) {
        Volume volume = change.volume();
        Engine.Phase phase = volume.engine().phase();
        if (phase == Engine.Phase.STARTING
                || phase == Engine.Phase.RUNNING
                || !volume.is(Lifecycle.Stage.READY)
                || !volume.replicas().has(id, Replica.Standing.IN_SYNC)) {
            return;
        }
        volume.replicas().having(Replica.Standing.IN_SYNC).stream()
                .filter(other -> !other.id().equals(id))
                .findFirst()
                .ifPresent(source -> {
                    change.emit(new ResyncRequired(
                            source.id(),
                            Stream.concat(
                                            volume.replicas().having(Replica.Standing.DIVERGED).stream()
                                                    .map(Replica::id),
                                            Stream.of(id))
                                    .toList()));
                    Reshaping.stopAll(
                            change,
                            operation -> operation.is(OperationKind.SNAPSHOT) && !operation.isQueued(),
                            change.overtaken());
                });
    }

    /** Names a new source when the old one is gone, and stops a resync that has no purpose left. */
    static void keepSource(Change change) {
        ReplicaSet replicas = change.volume().replicas();
        if (replicas.having(Replica.Standing.IN_SYNC).isEmpty()
                && !replicas.inSync().isEmpty()) {
            requireFromFirst(change);
        }
        Volume volume = change.volume();
        volume.operations()
                .ofKind(OperationKind.RESYNC)
                .filter(resync -> !volume.replicas().has(resync.subject().replicaId(), Replica.Standing.DIVERGED))
                .ifPresent(resync -> Repairing.stop(change, resync, change.overtaken()));
    }

    static final class Resync extends SingleOrderStep {
        Resync() {
            super(OperationKind.RESYNC);
        }

        @Override
        boolean isReady(Volume volume, Operation operation) {
            return volume.engine().isRunning();
        }

        @Override
        public void begin(Change change, Operation operation) {
            Repairing.orderOnEngine(change, operation, ResyncReplica::new);
        }

        @Override
        public void conclude(Change change, Operation operation) {
            change.lead(new ReplicaResynced(
                    operation.subject().replicaId(), operation.subject().node()));
        }

        @Override
        public boolean endsOperation(Operation operation) {
            return true;
        }
    }
}
