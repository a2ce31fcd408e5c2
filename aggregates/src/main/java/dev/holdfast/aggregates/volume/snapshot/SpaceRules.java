package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Reservations;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.VolumeCommand.ReportSnapshotUsage;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.SpaceEvent;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * Keeps each replica's reservation at {@link Volume#spaceNeededBy what it needs}. An operation that would need more asks first, and
 * the nodes may refuse. Every other change is a fact, which they are told.
 */
public final class SpaceRules {

    private SpaceRules() {}

    /** It follows every command, so no operation has to give back what it asked for. */
    public static void settle(VolumeChange change) {
        Volume volume = change.volume();
        if (volume.is(Lifecycle.Stage.READY)) {
            for (Replica replica : staying(volume)) {
                Size needed = volume.spaceNeededBy(replica.id());
                if (!needed.equals(volume.reservations().told().get(replica.id()))) {
                    change.emit(new SpaceEvent.SpaceNeeded(replica.placement(), needed));
                }
            }
        }
    }

    /** An inventory may be older than the last change of the layers, so it counts only if it shows the volume's snapshots. */
    public static void measured(VolumeChange change, ReportSnapshotUsage report) {
        Volume volume = change.volume();
        ReplicaId replica = report.replicaId();
        List<SnapshotId> held = report.usage().snapshotIds();
        boolean current = held.stream().allMatch(id -> volume.layout().find(id).isPresent())
                && volume.layout().in(SnapshotState.READY).stream()
                        .map(Snapshot::id)
                        .allMatch(held::contains);
        Size known = volume.reservations().heldBy(replica, volume, Outcome.Usage::snapshotBytes);
        Size found = report.usage().sizeBytes();
        if (current
                && volume.replicas().isInSync(replica)
                && !Reservations.rounded(found).equals(Reservations.rounded(known))) {
            change.emit(new SpaceEvent.SnapshotsMeasured(replica, found));
        }
    }

    /** What the replicas need for a volume of that size, with that part of their layers beside it. */
    static List<SpaceEvent.Need> needs(Volume volume, Size size, Function<Outcome.Usage, Size> beside) {
        return staying(volume).stream()
                .map(replica -> new SpaceEvent.Need(
                        replica.placement(),
                        size.plus(Reservations.rounded(volume.reservations().heldBy(replica.id(), volume, beside)))))
                .toList();
    }

    /** A failed replica counts, since it may catch up. One on its way out keeps what it has. */
    private static List<Replica> staying(Volume volume) {
        return volume.replicas().all().stream()
                .filter(replica -> replica.standing() != Replica.Standing.LEAVING
                        && replica.standing() != Replica.Standing.DISCARDED)
                .toList();
    }

    /** Finds out what a snapshot or a revert will need, and asks for that. */
    public static final class Measure extends EachReplicaStep {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            if (operation.is(OperationKind.SNAPSHOT)
                    || copiedBy(operation, change.volume()).exceeds(Size.ZERO)) {
                super.begin(change, operation);
            }
        }

        @Override
        protected Order orderFor(Volume volume, Operation operation, ReplicaId replica) {
            return new Order.ReshapeReplica(volume.id(), volume.epoch(), replica, volume.shape());
        }

        @Override
        protected void achieved(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            change.emit(new SpaceEvent.SpaceRequested(needs(
                    volume,
                    volume.size(),
                    usage -> usage.snapshotBytes().plus(addedBy(operation, volume, usage.topBytes())))));
            if (!operation.is(OperationKind.SNAPSHOT)) {
                // A late order of this step, or of earlier work, would discard what the revert prepares.
                ReconfigureRules.retireEngine(change);
            }
        }

        /** A snapshot keeps the top layer. A revert makes its copy beside that layer, and the two have the volume's size to share. */
        private static Size addedBy(Operation operation, Volume volume, Size top) {
            if (operation.is(OperationKind.SNAPSHOT)) {
                return top;
            }
            Size copied = copiedBy(operation, volume);
            return copied.equals(Size.ZERO) ? copied : top.plus(copied).minus(volume.size());
        }

        /** The most that a revert copies: nothing for the newest snapshot, and else what the layers up to its target hold. */
        private static Size copiedBy(Operation revert, Volume volume) {
            if (revert.is(OperationKind.FOLLOW)) {
                // Its snapshot has left the top layer empty.
                return Size.ZERO;
            }
            SnapshotId target = revert.fact(SnapshotEvent.RevertRequested.class).snapshotId();
            List<Snapshot> layers = volume.layout().snapshots().stream()
                    .filter(snapshot -> !snapshot.is(SnapshotState.CREATING))
                    .toList();
            int count = layers.stream().map(Snapshot::id).toList().indexOf(target) + 1;
            Size held = layers.subList(0, count == layers.size() ? 0 : count).stream()
                    .map(snapshot -> Objects.requireNonNullElse(snapshot.usedBytes(), volume.size()))
                    .reduce(Size.ZERO, Size::plus);
            return held.exceeds(volume.size()) ? volume.size() : held;
        }
    }
}
