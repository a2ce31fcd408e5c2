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
