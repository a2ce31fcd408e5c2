package dev.holdfast.aggregates.volume;

import dev.holdfast.aggregates.Immutables;
import dev.holdfast.aggregates.volume.Replica.Standing;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaCreated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.event.VolumeEvent.VolumeRecovered;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A volume's replicas.
 *
 * @param stillWhole replicas that were dropped but have missed nothing, as no engine has been ordered without them
 * @param faulted whether none of the in-sync replicas can be used
 */
public record ReplicaSet(Map<ReplicaId, Replica> byId, Set<ReplicaId> stillWhole, boolean faulted) {
    static final ReplicaSet EMPTY = new ReplicaSet(Map.of(), Set.of(), false);

    Optional<Replica> find(ReplicaId id) {
        return Optional.ofNullable(byId.get(id));
    }

    Replica get(ReplicaId id) {
        return find(id).orElseThrow();
    }

    List<Replica> all() {
        return List.copyOf(byId.values());
    }

    List<Replica> having(Standing standing) {
        return byId.values().stream()
                .filter(replica -> replica.standing() == standing)
                .toList();
    }

    boolean has(ReplicaId id, Standing standing) {
        return find(id).filter(replica -> replica.standing() == standing).isPresent();
    }

    boolean isInSync(ReplicaId id) {
        return find(id).filter(Replica::isInSync).isPresent();
    }

    /** The recorded set, in quorum order: reads come from the first, which is never a diverged one if there is another. */
    public List<Replica> inSync() {
        return Stream.concat(having(Standing.IN_SYNC).stream(), having(Standing.DIVERGED).stream())
                .toList();
    }

    ReplicaSet on(Event event) {
        if (event instanceof ReplicaEvent replicaEvent) {
            return onReplica(replicaEvent);
        } else if (event instanceof CreateRequested create) {
            ReplicaSet set = this;
            for (Placement placement : create.replicas()) {
                set = set.put(new Replica(placement, Standing.CREATING));
            }
            return set;
        } else if (event instanceof RebuildStarted started) {
            return put(new Replica(started.target(), Standing.REBUILDING));
        } else if (event instanceof RebuildCompleted completed) {
            return mark(completed.target().replicaId(), Standing.IN_SYNC);
        } else if (event instanceof EngineOrdered) {
            return new ReplicaSet(byId, Set.of(), faulted);
        } else if (event instanceof VolumeFaulted || event instanceof VolumeRecovered) {
            return new ReplicaSet(byId, stillWhole, event instanceof VolumeFaulted);
        }
        return this;
    }

    private ReplicaSet onReplica(ReplicaEvent event) {
        if (event instanceof ReplicaCreated created) {
            return mark(created.replicaId(), Standing.IN_SYNC);
        } else if (event instanceof ReplicaFailed failed) {
            ReplicaId id = failed.replicaId();
            return mark(id, has(id, Standing.LEAVING) ? Standing.LEAVING : Standing.FAILED)
                    .whole(id, failed.cause() == Fault.Cause.UNREACHABLE);
        } else if (event instanceof RemovalRequested removal && !has(removal.replicaId(), Standing.DISCARDED)) {
            return mark(removal.replicaId(), Standing.LEAVING)
                    .whole(removal.replicaId(), isInSync(removal.replicaId()));
        } else if (event instanceof ReplicaReinstated reinstated) {
            return mark(reinstated.replicaId(), Standing.DIVERGED).whole(reinstated.replicaId(), false);
        } else if (event instanceof ReplicaDiscarded discarded) {
            return mark(discarded.replicaId(), Standing.DISCARDED).whole(discarded.replicaId(), false);
        } else if (event instanceof ReplicaDeleted deleted) {
            return new ReplicaSet(Immutables.without(byId, deleted.replicaId()), stillWhole, faulted);
        } else if (event instanceof ResyncRequired required) {
            ReplicaSet set = mark(required.source(), Standing.IN_SYNC);
            for (ReplicaId id : required.replicaIds()) {
                set = set.mark(id, Standing.DIVERGED);
            }
            return set;
        } else if (event instanceof ReplicaResynced resynced) {
            return mark(resynced.replicaId(), Standing.IN_SYNC);
        }
        return this;
    }

    private ReplicaSet mark(ReplicaId id, Standing standing) {
        return put(new Replica(get(id).placement(), standing));
    }

    private ReplicaSet put(Replica replica) {
        return new ReplicaSet(Immutables.with(byId, replica.id(), replica), stillWhole, faulted);
    }

    private ReplicaSet whole(ReplicaId id, boolean whole) {
        return new ReplicaSet(
                byId, whole ? Immutables.with(stillWhole, id) : Immutables.without(stillWhole, id), faulted);
    }
}
