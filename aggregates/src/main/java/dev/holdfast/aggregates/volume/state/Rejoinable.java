package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRetired;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ReplicaEvent.RejoinRuledOut;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import java.util.Set;

/**
 * The failed replicas that can have missed only what was written through one engine.
 *
 * @param dropped those that fell silent while all replicas were alike, and that no engine has been ordered without
 * @param ready those that this epoch's engine is the first to run without
 */
public record Rejoinable(Set<ReplicaId> dropped, Set<ReplicaId> ready) {
    public static final Rejoinable NONE = new Rejoinable(Set.of(), Set.of());

    /** {@code before} is the set as it was before the event. */
    Rejoinable on(Event event, ReplicaSet before) {
        if (event instanceof ReplicaFailed failed) {
            boolean sound = failed.cause() == Fault.Cause.UNREACHABLE
                    && before.isInSync(failed.replicaId())
                    && before.having(Replica.Standing.DIVERGED).isEmpty();
            return sound
                    ? new Rejoinable(Immutables.with(dropped, failed.replicaId()), ready)
                    : without(failed.replicaId());
        } else if (event instanceof RemovalRequested removal) {
            return without(removal.replicaId());
        } else if (event instanceof ReplicaDiscarded discarded) {
            return without(discarded.replicaId());
        } else if (event instanceof RejoinRuledOut ruledOut) {
            return without(ruledOut.replicaId());
        } else if (event instanceof ReplicaRejoined rejoined) {
            return without(rejoined.replicaId());
        } else if (event instanceof EngineOrdered) {
            return new Rejoinable(Set.of(), dropped);
        } else if (event instanceof EngineRequested || event instanceof EngineRetired) {
            return new Rejoinable(dropped, Set.of());
        }
        return event instanceof VolumeDetached || event instanceof VolumeFaulted || event instanceof ReplicaReinstated
                ? NONE
                : this;
    }

    private Rejoinable without(ReplicaId replica) {
        return new Rejoinable(Immutables.without(dropped, replica), Immutables.without(ready, replica));
    }
}
