package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport.Contents;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.Epoch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What only the rules have to know about a volume's layers.
 *
 * @param unswitchedIn the epoch in which replicas were given a layer that the engine is not known to have moved to
 * @param left what each replica that is out of the set had when it left, for a salvage
 * @param found what the files of each replica hold that has failed its last check, for the same
 */
public record ReplicaLayers(@Nullable Epoch unswitchedIn, Map<ReplicaId, Left> left, Map<ReplicaId, Contents> found) {
    static final ReplicaLayers NONE = new ReplicaLayers(null, Map.of(), Map.of());

    /** {@code mixed} from when a catch-up may have written to it. */
    public record Left(Shape shape, List<Snapshot> snapshots, boolean mixed) {
        Left(Shape shape, List<Snapshot> snapshots) {
            this(shape, snapshots, false);
        }
    }

    public boolean isPartlyCaughtUp(ReplicaId replica) {
        return Optional.ofNullable(left.get(replica)).filter(Left::mixed).isPresent();
    }

    ReplicaLayers on(Event event, Volume before) {
        if (event instanceof OrderEvent.OrderIssued issued
                && issued.order() instanceof Order.AddLayer add
                && add.serve()) {
            return new ReplicaLayers(add.epoch(), left, found);
        } else if (event instanceof OrderEvent.OrderIssued issued
                && issued.order() instanceof Order.AlignLayers align) {
            return new ReplicaLayers(unswitchedIn, Immutables.with(left, align.replicaId(), aligned(align)), found);
        } else if (event instanceof OrderEvent.OrderIssued issued
                && issued.order() instanceof Order.CatchUpReplica catchUp) {
            Left had = leftWith(catchUp.target().replicaId());
            return new ReplicaLayers(
                    unswitchedIn,
                    Immutables.with(left, catchUp.target().replicaId(), new Left(had.shape(), had.snapshots(), true)),
                    found);
        } else if (event instanceof SnapshotEvent.SnapshotTaken) {
            return new ReplicaLayers(null, left, found);
        } else if (event instanceof ReplicaEvent.ReplicaDeleted deleted) {
            return new ReplicaLayers(
                    unswitchedIn,
                    Immutables.without(left, deleted.replicaId()),
                    Immutables.without(found, deleted.replicaId()));
        } else if (event instanceof OrderEvent.OrderAnswered answered) {
            return new ReplicaLayers(unswitchedIn, leftAfter(answered, before), foundAfter(answered, before));
        }
        ReplicaLayers next = event instanceof VolumeEvent.VolumeSalvaged salvaged
                ? new ReplicaLayers(unswitchedIn, left, Immutables.without(found, salvaged.replicaId()))
                : this;
        for (ReplicaId id : leavers(event)) {
            if (before.replicas().isInSync(id)) {
                Left had = new Left(before.shape(), before.layout().snapshots());
                next = new ReplicaLayers(unswitchedIn, Immutables.with(next.left, id, had), next.found);
            }
        }
        return next;
    }

    /** After a recovery, for the replicas that are known not to have been back since they left. */
    ReplicaLayers keptFor(Predicate<ReplicaId> unchanged) {
        Map<ReplicaId, Left> kept = new LinkedHashMap<>(left);
        kept.keySet().removeIf(unchanged.negate());
        return new ReplicaLayers(null, Collections.unmodifiableMap(kept), Map.of());
    }

    /** What the replica holds, where that may be other than the volume's size and snapshots. */
    public Optional<Left> heldBy(ReplicaId replica, Layout layout) {
        Contents contents = found.get(replica);
        return contents == null
                ? Optional.ofNullable(left.get(replica))
                : Optional.of(new Left(
                        contents.shape(),
                        contents.snapshots().stream()
                                .map(id -> layout.find(id).orElseGet(() -> Snapshot.leftover(id)))
                                .toList()));
    }

    /** What it had when it left. The volume's snapshots that are not {@code READY} in this are those that it has missed. */
    public Left leftWith(ReplicaId replica) {
        return requireNonNull(left.get(replica));
    }

    /** The layers of the missed snapshots hold no snapshot until the replica has caught up. */
    private Left aligned(Order.AlignLayers align) {
        Left had = leftWith(align.replicaId());
        List<Snapshot> snapshots = new ArrayList<>(had.snapshots());
        snapshots.replaceAll(snapshot -> align.kept().contains(snapshot.id()) ? snapshot : snapshot.deleting());
        align.missed().stream()
                .map(SizedSnapshot::snapshotId)
                .filter(id -> had.snapshots().stream()
                        .noneMatch(snapshot -> snapshot.id().equals(id)))
                .forEach(id -> snapshots.add(Snapshot.leftover(id)));
        return new Left(had.shape(), List.copyOf(snapshots), had.mixed());
    }

    /** A replica that is out of the set has the larger size from when it may take that on. */
    private Map<ReplicaId, Left> leftAfter(OrderEvent.OrderAnswered answered, Volume before) {
        return before.orders()
                .find(answered.orderId())
                .filter(open -> answered.outcome() instanceof Outcome.Done
                        && before.operations()
                                .find(open.origin().operationId())
                                .filter(operation -> operation.is(OperationKind.REJOIN))
                                .isPresent())
                .map(open -> open.order() instanceof Order.PrepareExpansion grow
                        ? Immutables.with(
                                left,
                                grow.replicaId(),
                                new Left(
                                        new Shape(grow.toBytes(), grow.shape().revertId()),
                                        leftWith(grow.replicaId()).snapshots(),
                                        isPartlyCaughtUp(grow.replicaId())))
                        : left)
                .orElse(left);
    }

    private Map<ReplicaId, Contents> foundAfter(OrderEvent.OrderAnswered answered, Volume before) {
        Order order = before.orders()
                .find(answered.orderId())
                .map(OpenOrders.Open::order)
                .orElse(null);
        if (!(order instanceof Order.OnReplica about)
                || before.replicas().find(about.replicaId()).isEmpty()) {
            return found;
        }
        Contents contents =
                answered.replica() == null ? null : answered.replica().contents();
        if (contents != null) {
            return Immutables.with(found, about.replicaId(), contents);
        }
        boolean passedOrGone = answered.outcome() instanceof Outcome.Failed failed
                ? failed.code() == FailureCode.MISSING
                : order instanceof Order.VerifyReplica || order instanceof Order.ExportReplica;
        return passedOrGone ? Immutables.without(found, about.replicaId()) : found;
    }

    private static List<ReplicaId> leavers(Event event) {
        if (event instanceof ReplicaEvent.ReplicaFailed failed) {
            return List.of(failed.replicaId());
        } else if (event instanceof ReplicaEvent.RemovalRequested removal) {
            return List.of(removal.replicaId());
        }
        return event instanceof VolumeEvent.VolumeSalvaged salvaged ? salvaged.givenUp() : List.of();
    }
}
