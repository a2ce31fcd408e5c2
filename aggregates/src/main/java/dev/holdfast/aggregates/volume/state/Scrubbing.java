package dev.holdfast.aggregates.volume.state;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.ScrubEvent.DamageMended;
import dev.holdfast.commands.event.ScrubEvent.DamageSuspected;
import dev.holdfast.commands.event.ScrubEvent.DisputesChanged;
import dev.holdfast.commands.event.ScrubEvent.RoundFinished;
import dev.holdfast.commands.event.ScrubEvent.RoundStarted;
import dev.holdfast.commands.event.ScrubEvent.ScrubCompleted;
import dev.holdfast.commands.event.ScrubEvent.ScrubRequested;
import dev.holdfast.commands.event.ScrubEvent.SuspicionEnded;
import dev.holdfast.commands.event.TopLayerReplaced;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the rules know of a volume's scrubs. A pass over the volume may take several, since a scheduled one goes on where the last has stopped.
 *
 * @param request that of the latest scrub
 * @param attempts the rounds that were started since one last finished
 * @param suspected whether there is damage that no scrub has looked for yet
 * @param witnesses those of all suspected damage, until a scrub has seen one of each list, or the operator has decided
 */
public record Scrubbing(
        Disputes disputes,
        Pass pass,
        @Nullable ScrubRequested request,
        int round,
        int attempts,
        boolean suspected,
        List<List<ReplicaId>> witnesses) {
    static final Scrubbing NONE = new Scrubbing(Disputes.NONE, Pass.NEW, null, 0, 0, false, List.of());

    /** @param whole whether every replica that the volume has now has taken part all along */
    public record Pass(Size reached, Size hashed, Size fetched, Size mended, boolean whole) {
        static final Pass NEW = new Pass(Size.ZERO, Size.ZERO, Size.ZERO, Size.ZERO, true);

        private Pass on(Event event) {
            if (event instanceof RoundFinished round) {
                return new Pass(
                        round.reachedBytes(),
                        hashed.plus(round.hashedBytes()),
                        fetched.plus(round.fetchedBytes()),
                        mended,
                        whole && round.whole());
            } else if (event instanceof DamageMended damage) {
                return new Pass(reached, hashed, fetched, mended.plus(damage.mendedBytes()), whole);
            } else if (event instanceof RebuildStarted) {
                return new Pass(reached, hashed, fetched, mended, reached.bytes() == 0);
            }
            return event instanceof ScrubCompleted
                            || event instanceof DamageSuspected
                            || (event instanceof ScrubRequested request
                                    && request.fromBytes().bytes() == 0)
                    ? NEW
                    : this;
        }
    }

    static Scrubbing recovered(VolumeOutline outline) {
        return new Scrubbing(outline.disputesOrNone(), Pass.NEW, null, 0, 0, false, List.of());
    }

    public boolean isDisputed() {
        return !disputes.ranges().isEmpty();
    }

    /** Whether there is damage that no scrub can find, since no replica that could contradict it is in sync. */
    public boolean lacksWitness(Volume volume) {
        return witnesses.stream().anyMatch(side -> side.stream().noneMatch(volume.replicas()::isInSync));
    }

    /** Whether the operator has named the replica that is right, for the latest scrub. */
    public boolean hasPreference(Volume volume) {
        Placement prefer = request == null ? null : request.prefer();
        return prefer != null && volume.replicas().isInSync(prefer.replicaId());
    }

    Scrubbing on(Event event, Volume before) {
        boolean attempt = event instanceof RoundStarted;
        return new Scrubbing(
                disputesAfter(event, before),
                pass.on(event),
                event instanceof ScrubRequested requested ? requested : request,
                event instanceof RoundStarted started ? started.number() : round,
                event instanceof ScrubRequested || event instanceof RoundFinished ? 0 : attempts + (attempt ? 1 : 0),
                event instanceof DamageSuspected || (suspected && !(event instanceof SuspicionEnded)),
                witnessesAfter(event, before));
    }

    private List<List<ReplicaId>> witnessesAfter(Event event, Volume before) {
        if (event instanceof DamageSuspected damage) {
            return Stream.concat(witnesses.stream(), damage.witnesses().stream())
                    .distinct()
                    .toList();
        }
        return event instanceof ScrubCompleted && (hasPreference(before) || (pass.whole() && !lacksWitness(before)))
                ? List.of()
                : witnesses;
    }

    private Disputes disputesAfter(Event event, Volume before) {
        if (event instanceof DisputesChanged changed) {
            return disputes.over(changed.ranges());
        } else if (event instanceof OrderEvent.OrderIssued issued) {
            return disputesAfter(issued.order(), before);
        } else if (event instanceof ReplicaEvent.ReplicaDeleted deleted) {
            return disputes.without(deleted.replicaId());
        } else if (event instanceof TopLayerReplaced) {
            return disputes.inVolumeToo();
        }
        return event instanceof ScrubCompleted && pass.whole() ? disputes.withCopiesChecked() : disputes;
    }

    /** A copy of the volume itself can outvote only a replica that is away, since every later member descends from the same source. */
    private Disputes disputesAfter(Order order, Volume before) {
        if (order instanceof Order.FetchLayers fetch) {
            return disputes.withCopy(fetch.replicaId(), fetch.source().replicaId());
        }
        List<ReplicaId> members =
                before.replicas().inSync().stream().map(Replica::id).toList();
        if (order instanceof Order.CatchUpReplica catchUp
                && !catchUp.missed().isEmpty()
                && disputes.haveOneOrigin(members, true)) {
            return disputes.withCopy(catchUp.target().replicaId(), members.get(0));
        } else if (order instanceof Order.CopyReplica copy
                && !before.rejoinable().causes().isEmpty()
                && disputes.haveOneOrigin(members, false)) {
            return disputes.withCopy(copy.target().replicaId(), members.get(0)).inVolumeToo();
        }
        return disputes;
    }
}
