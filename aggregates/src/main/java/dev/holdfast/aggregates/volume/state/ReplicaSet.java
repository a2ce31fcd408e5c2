package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.aggregates.volume.state.Replica.Standing;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent.VolumeExpanded;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaCreated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotDeleted;
import dev.holdfast.commands.event.SnapshotEvent.SnapshotTaken;
import dev.holdfast.commands.event.TopLayerReplaced;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.event.VolumeEvent.VolumeRecovered;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A volume's replicas.
 *
 * @param stillWhole replicas that were dropped but have missed nothing, as no engine has been ordered and no layer changed without them
 * @param deleted the replicas that are gone, which is the proof that a file with such an ID is garbage
 * @param faulted whether none of the in-sync replicas can be used
 */
public record ReplicaSet(
        Map<ReplicaId, Replica> byId, Set<ReplicaId> stillWhole, Set<ReplicaId> deleted, boolean faulted) {
    static final ReplicaSet EMPTY = new ReplicaSet(Map.of(), Set.of(), Set.of(), false);

    public Optional<Replica> find(ReplicaId id) {
        return Optional.ofNullable(byId.get(id));
    }

    public Replica get(ReplicaId id) {
        return find(id).orElseThrow();
    }

    public List<Replica> all() {
        return List.copyOf(byId.values());
    }

    public List<Replica> having(Standing standing) {
        return byId.values().stream()
                .filter(replica -> replica.standing() == standing)
                .toList();
    }

    public boolean has(ReplicaId id, Standing standing) {
        return find(id).filter(replica -> replica.standing() == standing).isPresent();
    }

    public boolean isInSync(ReplicaId id) {
        return find(id).filter(Replica::isInSync).isPresent();
    }

    /** Whether its last in-sync replica went with a removed node, which is the only way to an empty set. */
    public boolean isLost() {
        return faulted && inSync().isEmpty();
    }

    public boolean hasInSyncOn(NodeRef node) {
        return inSync().stream().anyMatch(replica -> replica.node().id().equals(node.id()));
    }

    /** The recorded set, with the diverged replicas last. */
    public List<Replica> inSync() {
        return Stream.concat(having(Standing.IN_SYNC).stream(), having(Standing.DIVERGED).stream())
                .toList();
    }

    ReplicaSet on(Event event, Epoch epoch) {
        if (event instanceof ReplicaEvent replicaEvent) {
            return onReplica(replicaEvent, epoch);
        } else if (event instanceof CreateRequested create) {
            ReplicaSet set = this;
            for (Placement placement : create.replicas()) {
                set = set.put(new Replica(placement, Standing.CREATING, null));
            }
            return set;
        } else if (event instanceof RebuildStarted started) {
            return put(new Replica(started.target(), Standing.REBUILDING, null));
        } else if (event instanceof RebuildCompleted completed) {
            return mark(completed.target().replicaId(), Standing.IN_SYNC);
        } else if (event instanceof EngineOrdered || leavesOthersBehind(event)) {
            return new ReplicaSet(byId, Set.of(), deleted, faulted);
        } else if (event instanceof VolumeFaulted || event instanceof VolumeRecovered) {
            return new ReplicaSet(byId, stillWhole, deleted, event instanceof VolumeFaulted);
        } else if (event instanceof VolumeSalvaged salvaged) {
            ReplicaSet set =
                    new ReplicaSet(byId, Set.of(), deleted, false).mark(salvaged.replicaId(), Standing.IN_SYNC);
            for (ReplicaId id : salvaged.givenUp()) {
                set = set.leave(id, Standing.FAILED, epoch);
            }
            return set;
        }
        return this;
    }

    private ReplicaSet onReplica(ReplicaEvent event, Epoch epoch) {
        if (event instanceof ReplicaCreated created) {
            return mark(created.replicaId(), Standing.IN_SYNC);
        } else if (event instanceof ReplicaFailed failed) {
            ReplicaId id = failed.replicaId();
            return leave(id, has(id, Standing.LEAVING) ? Standing.LEAVING : Standing.FAILED, epoch)
                    .whole(
                            id,
                            isInSync(id) && failed.cause() == Fault.Cause.UNREACHABLE && failed.happenedAt() == null);
        } else if (event instanceof RemovalRequested removal && !has(removal.replicaId(), Standing.DISCARDED)) {
            ReplicaId id = removal.replicaId();
            return leave(id, Standing.LEAVING, epoch).whole(id, isInSync(id) || stillWhole.contains(id));
        } else if (event instanceof ReplicaReinstated reinstated) {
            return mark(reinstated.replicaId(), Standing.DIVERGED).whole(reinstated.replicaId(), false);
        } else if (event instanceof ReplicaDiscarded discarded) {
            return mark(discarded.replicaId(), Standing.DISCARDED).whole(discarded.replicaId(), false);
        } else if (event instanceof ReplicaDeleted gone) {
            return new ReplicaSet(
                    Immutables.without(byId, gone.replicaId()),
                    stillWhole,
                    Immutables.with(deleted, gone.replicaId()),
                    faulted);
        } else if (event instanceof ResyncRequired required) {
            ReplicaSet set = mark(required.source(), Standing.IN_SYNC);
            for (ReplicaId id : required.replicaIds()) {
                set = set.mark(id, Standing.DIVERGED);
            }
            return set;
        } else if (event instanceof ReplicaResynced resynced) {
            return mark(resynced.replicaId(), Standing.IN_SYNC);
        } else if (event instanceof ReplicaRejoined rejoined) {
            return mark(rejoined.replicaId(), Standing.IN_SYNC);
        }
        return this;
    }

    private ReplicaSet mark(ReplicaId id, Standing standing) {
        return put(new Replica(get(id).placement(), standing, null));
    }

    private ReplicaSet leave(ReplicaId id, Standing standing, Epoch epoch) {
        Replica replica = get(id);
        return put(new Replica(replica.placement(), standing, replica.isInSync() ? epoch : replica.lastInSync()));
    }

    private ReplicaSet put(Replica replica) {
        return new ReplicaSet(Immutables.with(byId, replica.id(), replica), stillWhole, deleted, faulted);
    }

    private ReplicaSet whole(ReplicaId id, boolean whole) {
        return new ReplicaSet(
                byId, whole ? Immutables.with(stillWhole, id) : Immutables.without(stillWhole, id), deleted, faulted);
    }

    /** Whether a replica that is out of the set differs from the members after this event, even if nothing was written. */
    private static boolean leavesOthersBehind(Event event) {
        return event instanceof VolumeExpanded
                || event instanceof SnapshotTaken
                || event instanceof SnapshotDeleted
                || event instanceof TopLayerReplaced;
    }
}
