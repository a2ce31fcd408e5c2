package dev.holdfast.commands.event;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events of a volume's replicas. */
public sealed interface ReplicaEvent extends Event {
    /** A new volume's replica exists. Being as empty as the others, it is in sync. */
    @TypeName("replica.created")
    record ReplicaCreated(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    /** {@code happenedAt} is there if the engine has gone on without the replica by itself, which the log may learn much later. */
    @TypeName("replica.failed")
    record ReplicaFailed(
            ReplicaId replicaId,
            NodeRef node,
            Fault.Cause cause,
            String detail,
            @Nullable Instant happenedAt) implements ReplicaEvent {
        public ReplicaFailed(ReplicaId replicaId, NodeRef node, Fault.Cause cause, String detail) {
            this(replicaId, node, cause, detail, null);
        }
    }

    /** A replica that was being dropped is in sync again: it turned out to be needed before any engine ran without it. */
    @TypeName("replica.reinstated")
    record ReplicaReinstated(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    @TypeName("replica.removal-requested")
    record RemovalRequested(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    /** The deletion of the replica's files has been ordered. There is no way back from here. */
    @TypeName("replica.discarded")
    record ReplicaDiscarded(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    @TypeName("replica.deleted")
    record ReplicaDeleted(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    /** Of the in-sync replicas, exactly {@code replicaIds} may differ from {@code source} in blocks whose writes were never flushed. */
    @TypeName("replica.resync-required")
    record ResyncRequired(ReplicaId source, List<ReplicaId> replicaIds) implements ReplicaEvent {}

    @TypeName("replica.resync-started")
    record ResyncStarted(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    @TypeName("replica.resynced")
    record ReplicaResynced(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    @TypeName("replica.rejoin-started")
    record RejoinStarted(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    /** A repair's engine has compared that much on each replica, and has written what differed. */
    @TypeName("replica.copied")
    record ReplicaCopied(ReplicaId replicaId, NodeRef node, Size comparedBytes, Size copiedBytes)
            implements ReplicaEvent {}

    /** A failed replica has caught up, and is in sync again. */
    @TypeName("replica.rejoined")
    record ReplicaRejoined(ReplicaId replicaId, NodeRef node) implements ReplicaEvent {}

    @TypeName("internal.replica.rejoin-ruled-out")
    record RejoinRuledOut(ReplicaId replicaId) implements ReplicaEvent {}
}
