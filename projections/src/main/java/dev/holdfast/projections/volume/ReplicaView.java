package dev.holdfast.projections.volume;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaCreated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.ReplicaState;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replica, and when the log put it in its state.
 *
 * @param droppedAt when it failed, if the log learnt that only later. It is by a node's clock, so nothing is decided by it.
 */
public record ReplicaView(
        Placement placement,
        ReplicaState state,
        boolean resyncing,
        Instant since,
        @Nullable Instant droppedAt) {
    public ReplicaView(Placement placement, ReplicaState state, boolean resyncing, Instant since) {
        this(placement, state, resyncing, since, null);
    }

    public ReplicaId id() {
        return placement.replicaId();
    }

    static List<ReplicaView> fold(List<ReplicaView> replicas, Logged logged) {
        Event event = logged.event();
        if (event instanceof RebuildStarted started) {
            return Stream.concat(
                            replicas.stream(),
                            Stream.of(new ReplicaView(started.target(), ReplicaState.REBUILDING, false, logged.time())))
                    .toList();
        }
        return replicas.stream()
                .filter(replica -> !(event instanceof ReplicaDeleted deleted
                        && deleted.replicaId().equals(replica.id())))
                .map(replica -> replica.on(event, logged.time()))
                .toList();
    }

    private ReplicaView on(Event event, Instant time) {
        if ((event instanceof ReplicaCreated created && is(created.replicaId()))
                || (event instanceof ReplicaRejoined rejoined && is(rejoined.replicaId()))
                || (event instanceof RebuildCompleted completed
                        && is(completed.target().replicaId()))) {
            return new ReplicaView(placement, ReplicaState.IN_SYNC, false, time);
        } else if (event instanceof ReplicaReinstated reinstated && is(reinstated.replicaId())) {
            return new ReplicaView(placement, ReplicaState.IN_SYNC, true, time);
        } else if (event instanceof ReplicaFailed failed
                && is(failed.replicaId())
                && state != ReplicaState.DELETING
                && state != ReplicaState.FAILED) {
            Instant dropped = failed.happenedAt();
            boolean plausible = dropped != null && !dropped.isBefore(since) && dropped.isBefore(time);
            return new ReplicaView(placement, ReplicaState.FAILED, false, time, plausible ? dropped : null);
        } else if ((event instanceof RemovalRequested removal && is(removal.replicaId()))
                || (event instanceof ReplicaDiscarded discarded && is(discarded.replicaId()))) {
            return new ReplicaView(placement, ReplicaState.DELETING, false, time);
        } else if (event instanceof VolumeSalvaged salvaged
                && (is(salvaged.replicaId()) || salvaged.givenUp().contains(id()))) {
            return new ReplicaView(
                    placement, is(salvaged.replicaId()) ? ReplicaState.IN_SYNC : ReplicaState.FAILED, false, time);
        } else if (event instanceof ResyncRequired required) {
            return new ReplicaView(placement, state, required.replicaIds().contains(id()), since, droppedAt);
        } else if (event instanceof ReplicaResynced resynced && is(resynced.replicaId())) {
            return new ReplicaView(placement, state, false, since, droppedAt);
        }
        return this;
    }

    private boolean is(ReplicaId other) {
        return id().equals(other);
    }
}
