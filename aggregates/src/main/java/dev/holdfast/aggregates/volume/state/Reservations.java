package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.SpaceEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The space of a volume's replicas: what each needs, and what its node was last told.
 *
 * @param told what each replica's node has reserved, once the sagas have caught up
 * @param measured what each replica's node last said of its layers
 * @param pending what the replicas need while the operation {@code pendingFor} runs
 */
public record Reservations(
        Map<ReplicaId, Size> told,
        Map<ReplicaId, Outcome.Usage> measured,
        Map<ReplicaId, Size> pending,
        @Nullable OperationId pendingFor) {

    static final Reservations NONE = new Reservations(Map.of(), Map.of(), Map.of(), null);

    private static final long GRAIN_BYTES = 1 << 20;

    /** What a replica needs, for whoever has only the volume's outline or its view. */
    public static Size estimate(VolumeSpec spec, Layout layout) {
        return spec.size().plus(rounded(snapshotBytes(spec, layout)));
    }

    /** Whole mebibytes, so that a reservation does not follow every block. */
    public static Size rounded(Size size) {
        return new Size(-Math.floorDiv(-size.bytes(), GRAIN_BYTES) * GRAIN_BYTES);
    }

    static Reservations of(List<Placement> replicas, Size size) {
        Reservations all = NONE;
        for (Placement replica : replicas) {
            all = all.telling(replica, size);
        }
        return all;
    }

    Size neededBy(ReplicaId replica, Volume volume) {
        Size steady = volume.size().plus(rounded(heldBy(replica, volume, Outcome.Usage::snapshotBytes)));
        return larger(steady, pending.getOrDefault(replica, Size.ZERO));
    }

    /** A part of the replica's layers. One that is out of the set has yet to get what the members hold, and keeps its own until then. */
    public Size heldBy(ReplicaId replica, Volume volume, Function<Outcome.Usage, Size> part) {
        Outcome.Usage own = measured.get(replica);
        if (own != null && volume.replicas().isInSync(replica)) {
            return part.apply(own);
        }
        Size members = volume.replicas().inSync().stream()
                .flatMap(member -> Stream.ofNullable(measured.get(member.id())))
                .map(part)
                .reduce(Reservations::larger)
                .orElseGet(() -> part.apply(
                        new Outcome.Usage(snapshotBytes(volume.present().spec(), volume.layout()), Size.ZERO)));
        return own == null ? members : larger(members, own.snapshotBytes());
    }

    Reservations on(Recorded recorded, Volume before) {
        Event event = recorded.event();
        if (event instanceof VolumeEvent.CreateRequested create) {
            return of(create.replicas(), create.sizeBytes());
        } else if (event instanceof RebuildEvent.RebuildStarted started) {
            return telling(started.target(), started.neededOrSize());
        } else if (event instanceof SpaceEvent.SpaceNeeded needed) {
            return telling(needed.replica(), needed.sizeBytes());
        } else if (event instanceof ExpansionEvent.ExpansionUndone undone) {
            return telling(undone.replica(), undone.sizeBytes());
        } else if (event instanceof SpaceEvent.SpaceRequested requested) {
            return requesting(requested.needs(), recorded.origin().operationId());
        } else if (event instanceof ExpansionEvent.ExpansionStarted started) {
            return requesting(started.needsOrSize(), recorded.origin().operationId());
        } else if (event instanceof OperationEvent.OperationEnded ended
                && ended.operationId().equals(pendingFor)) {
            return new Reservations(told, measured, Map.of(), null);
        } else if (event instanceof SpaceEvent.SnapshotsMeasured found) {
            Size top = Optional.ofNullable(measured.get(found.replicaId()))
                    .map(Outcome.Usage::topBytes)
                    .orElse(Size.ZERO);
            return measuring(found.replicaId(), new Outcome.Usage(found.sizeBytes(), top));
        } else if (event instanceof OrderEvent.OrderAnswered answered
                && answered.outcome() instanceof Outcome.Layered layered) {
            return before.orders()
                    .find(answered.orderId())
                    .map(open -> open.order() instanceof Order.OnReplica order
                            ? measuring(order.replicaId(), layered.usage())
                            : this)
                    .orElse(this);
        } else if (event instanceof ReplicaEvent.ReplicaRejoined rejoined) {
            return measuring(rejoined.replicaId(), null);
        } else if (event instanceof ReplicaEvent.ReplicaDeleted deleted) {
            ReplicaId gone = deleted.replicaId();
            return new Reservations(
                    Immutables.without(told, gone), Immutables.without(measured, gone), pending, pendingFor);
        }
        return this;
    }

    private Reservations telling(Placement replica, Size size) {
        return new Reservations(Immutables.with(told, replica.replicaId(), size), measured, pending, pendingFor);
    }

    private Reservations requesting(List<SpaceEvent.Need> needs, @Nullable OperationId operation) {
        Map<ReplicaId, Size> nextTold = told;
        Map<ReplicaId, Size> nextPending = Map.of();
        for (SpaceEvent.Need need : needs) {
            nextTold = Immutables.with(nextTold, need.replica().replicaId(), need.sizeBytes());
            nextPending = Immutables.with(nextPending, need.replica().replicaId(), need.sizeBytes());
        }
        return new Reservations(nextTold, measured, nextPending, operation);
    }

    private Reservations measuring(ReplicaId replica, Outcome.@Nullable Usage usage) {
        return new Reservations(
                told,
                usage == null ? Immutables.without(measured, replica) : Immutables.with(measured, replica, usage),
                pending,
                pendingFor);
    }

    /** ZFS gives each snapshot all the data that it refers to, most of which the others share. */
    private static Size snapshotBytes(VolumeSpec spec, Layout layout) {
        return layout.snapshots().stream()
                .flatMap(snapshot -> Stream.ofNullable(snapshot.usedBytes()))
                .reduce(Size.ZERO, spec.local() ? Reservations::larger : Size::plus);
    }

    private static Size larger(Size one, Size other) {
        return one.exceeds(other) ? one : other;
    }
}
