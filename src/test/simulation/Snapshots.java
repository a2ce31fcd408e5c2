package simulation;

import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** What each snapshot was first seen to hold, which it has to hold for ever, on every in-sync replica and in every clone. */
final class Snapshots {
    /** By block, the last write that was flushed before the snapshot began. */
    private final Map<SnapshotId, long[]> floors = new HashMap<>();

    private final Map<SnapshotId, long[]> contents = new HashMap<>();
    private final Map<String, SnapshotId> originals = new HashMap<>();
    private final Set<String> rottenDigests = new HashSet<>();

    /** By export, clone or attempt at a backup, the replicas that have been heard to be free of rot. */
    private final Map<OperationId, Set<ReplicaId>> sound = new HashMap<>();

    void hashed(long[] blocks, String digest) {
        if (Arrays.stream(blocks).anyMatch(held -> held == Ledger.ROT)) {
            rottenDigests.add(digest);
        }
    }

    boolean isRotten(String digest) {
        return rottenDigests.contains(digest);
    }

    long[] contentOf(SnapshotId snapshot) {
        return contents.get(snapshot);
    }

    void begun(SnapshotId snapshot, long[] flushed) {
        floors.putIfAbsent(snapshot, flushed);
    }

    /** What the event's volume has to read as from now on, if the event says. */
    Optional<long[]> follow(Logged logged) {
        Event event = logged.event();
        if (event instanceof TransferEvent.ReadRequested read && read.cloneId() != null) {
            originals.put(read.cloneId().value(), read.snapshotId());
        } else if (event instanceof TransferEvent.SnapshotChecked checked
                && !rottenDigests.contains(checked.digest())) {
            sound.computeIfAbsent(logged.recorded().origin().operationId(), unused -> new HashSet<>())
                    .add(checked.replicaId());
        } else if (event instanceof OrderEvent.OrderIssued issued
                && (issued.order() instanceof Order.ServeSnapshot || issued.order() instanceof Order.UploadBackup)) {
            Order.OnReplica serve = (Order.OnReplica) issued.order();
            Set<ReplicaId> known = sound.get(logged.recorded().origin().operationId());
            Violation.unless(
                    known == null || known.contains(serve.replicaId()),
                    "P10",
                    () -> serve + " passes over " + known + ", which hold no rot");
        } else if (event instanceof BackupEvent.BackupPlanned) {
            sound.remove(logged.recorded().origin().operationId());
        } else if (event instanceof SnapshotEvent.VolumeReverted reverted) {
            return Optional.ofNullable(contents.get(reverted.snapshotId()));
        } else if (event instanceof VolumeEvent.VolumeCreated) {
            return Optional.ofNullable(contents.get(originals.get(logged.aggregateId())));
        }
        return Optional.empty();
    }

    void requireOn(ModelReplica replica, SnapshotId snapshot) {
        long[] held = replica.frozen.get(snapshot);
        Violation.unless(
                held != null && replica.stamp.snapshots().contains(snapshot),
                "P1",
                () -> snapshot + " is ready, and " + replica + " lacks it");
        long[] first = contents.computeIfAbsent(snapshot, unused -> held.clone());
        long[] floor = floors.get(snapshot);
        Violation.unless(
                IntStream.range(0, held.length)
                        .allMatch(block -> held[block] == Ledger.ROT
                                || first[block] == Ledger.ROT
                                || (held[block] == first[block] && held[block] >= floor[block])),
                "P1",
                () -> snapshot + " holds " + Arrays.toString(held) + " on " + replica + ", after "
                        + Arrays.toString(first) + " elsewhere, and " + Arrays.toString(floor) + " had been flushed");
    }
}
