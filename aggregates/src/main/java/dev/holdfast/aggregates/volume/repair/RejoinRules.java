package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.event.ReplicaEvent.RejoinRuledOut;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order.CheckUnwritten;
import dev.holdfast.commands.order.Order.RejoinReplica;

/**
 * Taking a replica back without a copy, when nothing was written while it was away. Its own node vouches that it lost no write, by
 * exporting it to the same attachment again, and the engine that it has taken none.
 */
public final class RejoinRules {
    private RejoinRules() {}

    public static Reply start(VolumeChange change, StartRejoin command) {
        Volume volume = change.volume();
        ReplicaId id = command.replicaId();
        if (!RepairRules.canStart(volume, OperationKind.REJOIN)
                || !volume.is(Attachment.Phase.ATTACHED)
                || !volume.rejoinable().ready().contains(id)) {
            return new Reply.Noted();
        }
        NodeRef node = volume.replicas().get(id).node();
        if (!volume.isShortOfReplicas() || volume.replicas().hasInSyncOn(node)) {
            change.emit(new RejoinRuledOut(id));
            return new Reply.Noted();
        }
        OperationId operation = change.start(OperationKind.REJOIN);
        change.lead(new RejoinStarted(id, node));
        return new Reply.Accepted(operation);
    }

    /** It only looks, so its failure need not cost the client a new engine, as that of the next step does. */
    public static final class Check extends RepairStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            RepairRules.orderOnEngine(change, operation, CheckUnwritten::new);
        }
    }

    public static final class Rejoin extends RepairStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            RepairRules.orderOnEngine(change, operation, RejoinReplica::new);
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            change.lead(new ReplicaRejoined(
                    operation.subject().replicaId(), operation.subject().node()));
        }
    }
}
