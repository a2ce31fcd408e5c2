package dev.holdfast.aggregates.volume.transfer;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.ScrubRules;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.EachReplicaStep;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.event.BackupEvent.BackupPlanned;
import dev.holdfast.commands.event.TransferEvent.ServerChosen;
import dev.holdfast.commands.event.TransferEvent.SnapshotChecked;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Finds the replicas from which a clone, an export or a backup may read, by the evidence that a scrub goes by. A replica that fails or stays silent is left
 * out. The digests are of whole snapshots, so it takes a scrub to tell more.
 */
public final class SnapshotCheckStep implements StepRule {
    /** If no replica could be checked, as under agents of 0.3.0, nothing speaks against any. */
    public static List<Replica> sources(Volume volume, Operation operation) {
        List<SnapshotChecked> checks = operation.all(SnapshotChecked.class);
        List<ReplicaId> trusted = trusted(volume, checks);
        return volume.replicas().inSync().stream()
                .filter(replica -> checks.isEmpty() || trusted.contains(replica.id()))
                .toList();
    }

    /** What the replica that serves the operation held when it was checked. */
    static Optional<ContentDigest> digestOfServer(Volume volume, Operation operation) {
        return digestOf(
                volume, operation, operation.fact(ServerChosen.class).replica().replicaId());
    }

    public static Optional<ContentDigest> digestOf(Volume volume, Operation operation, ReplicaId server) {
        return operation.all(SnapshotChecked.class).stream()
                .filter(check -> check.replicaId().equals(server))
                .findAny()
                .map(check -> new ContentDigest(sized(volume, operation).sizeBytes(), check.digest()));
    }

    static void orderCheck(VolumeChange change, Operation operation, Placement replica) {
        Volume volume = change.volume();
        SnapshotId since = operation
                .last(BackupPlanned.class)
                .map(BackupPlanned::base)
                .map(BackupBase::snapshotId)
                .orElse(null);
        change.order(
                replica.node(),
                new Order.CheckSnapshot(
                        volume.id(),
                        volume.epoch(),
                        replica.replicaId(),
                        operation.id(),
                        sized(volume, operation),
                        since));
    }

    /** A read that began after the damage would not notice it, so none goes on unless other replicas have vouched for it. */
    public static void copyDiffered(VolumeChange change, Operation operation, Reason reason, boolean byStoredHash) {
        ReplicaId server =
                operation.last(ServerChosen.class).orElseThrow().replica().replicaId();
        List<SnapshotChecked> checks = operation.all(SnapshotChecked.class);
        String digest = digestOfServer(change.volume(), operation).orElseThrow().value();
        List<ReplicaId> others = idsOf(checks.stream()
                .filter(check ->
                        check.digest().equals(digest) && !check.replicaId().equals(server))
                .toList());
        SnapshotName snapshot =
                change.volume().snapshotReadBy(operation).orElseThrow().name();
        change.stop(operation, reason);
        ScrubRules.suspect(change, snapshot, byStoredHash ? List.of() : List.of(others));
        if (change.volume().scrubbing().lacksWitness(change.volume())) {
            Abandonment.stopAll(change, Operation::readsSnapshot, reason);
        }
    }

    @Override
    public void begin(VolumeChange change, Operation operation) {
        change.volume().replicas().inSync().stream()
                .filter(replica -> !idsOf(operation.all(SnapshotChecked.class)).contains(replica.id()))
                .forEach(replica -> orderCheck(change, operation, replica.placement()));
    }

    @Override
    public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
        if (outcome instanceof Outcome.Checked checked) {
            change.emit(new SnapshotChecked(EachReplicaStep.replicaOf(order), checked.digest(), checked.damaged()));
        }
    }

    /** Once a majority agrees, the rest cannot change the result. */
    @Override
    public boolean isDone(Volume volume, Operation operation) {

        boolean decided = !volume.scrubbing().isDisputed()
                && 2 * votes(volume, trusted(volume, operation.all(SnapshotChecked.class)))
                        > volume.replicas().inSync().size();
        return decided
                || operation.isOverdue()
                || volume.orders().forward(operation).isEmpty();
    }

    @Override
    public void conclude(VolumeChange change, Operation operation) {
        change.cancelOrders(open -> open.belongsTo(operation.id()) && open.order() instanceof Order.CheckSnapshot);
        Volume volume = change.volume();
        List<SnapshotChecked> checks = operation.all(SnapshotChecked.class);
        List<ReplicaId> trusted = trusted(volume, checks);
        if (trusted.size() == checks.size() && !volume.scrubbing().lacksWitness(volume)) {
            return;
        }
        if (trusted.isEmpty()) {
            String detail =
                    "Its data is damaged or in dispute, and no replica is known to be right. Run 'holdfast volume scrub %s', and then try again. A dispute may need --prefer."
                            .formatted(volume.name());
            change.stop(operation, change.reason(Reason.Code.SOURCE_DAMAGED, detail));
        }
        // A volume with a dispute waits for its operator.
        if (!volume.scrubbing().isDisputed() && !volume.scrubbing().suspected()) {
            List<List<ReplicaId>> sides = undamagedSides(checks);
            List<List<ReplicaId>> witnesses = trusted.isEmpty() ? sides : List.of(trusted);
            ScrubRules.suspect(
                    change,
                    volume.snapshotReadBy(operation).orElseThrow().name(),
                    sides.size() > 1 ? witnesses : List.of());
        }
    }

    @Override
    public boolean repeatsInNewEpoch() {
        return true;
    }

    /** In a dispute, a majority may consist of copies of the damage, and the only good replica may be away. */
    private static List<ReplicaId> trusted(Volume volume, List<SnapshotChecked> checks) {
        List<List<ReplicaId>> sides = undamagedSides(checks);
        boolean whole = volume.hasEveryReplica()
                && volume.replicas().inSync().stream().map(Replica::id).allMatch(idsOf(checks)::contains);
        if (volume.scrubbing().lacksWitness(volume)
                || (volume.scrubbing().isDisputed() && (sides.size() > 1 || !whole))) {
            return List.of();
        }
        long cast = sides.stream().mapToLong(side -> votes(volume, side)).sum();
        return sides.stream()
                .filter(side -> 2 * votes(volume, side) > cast)
                .findAny()
                .orElse(List.of());
    }

    private static List<List<ReplicaId>> undamagedSides(List<SnapshotChecked> checks) {
        Map<String, List<SnapshotChecked>> byDigest = checks.stream()
                .collect(Collectors.groupingBy(SnapshotChecked::digest, TreeMap::new, Collectors.toList()));
        return byDigest.values().stream()
                .filter(side -> side.stream().noneMatch(SnapshotChecked::damaged))
                .map(SnapshotCheckStep::idsOf)
                .toList();
    }

    private static SizedSnapshot sized(Volume volume, Operation operation) {
        Snapshot snapshot = volume.snapshotReadBy(operation).orElseThrow();
        return new SizedSnapshot(snapshot.id(), requireNonNull(snapshot.sizeBytes()));
    }

    private static long votes(Volume volume, List<ReplicaId> side) {
        return side.stream()
                .map(replica -> volume.scrubbing().disputes().originOf(replica, true))
                .distinct()
                .count();
    }

    private static List<ReplicaId> idsOf(List<SnapshotChecked> checks) {
        return checks.stream().map(SnapshotChecked::replicaId).toList();
    }
}
