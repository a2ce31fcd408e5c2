package simulation;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.ScrubEvent.DamageLeft;
import dev.holdfast.commands.event.ScrubEvent.DamageMended;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Epoch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What clients were told, against which the disks are judged. It knows nothing of how Holdfast works. */
final class Ledger {
    /** What a block holds that has rotted. No write has this number. */
    static final long ROT = -1;

    private final World world;
    private final ModelServer server;

    /** By volume and block: the last flushed write and every later one. A replica may hold any of them, and nothing else. */
    private final Map<VolumeId, List<NavigableSet<Long>>> allowed = new HashMap<>();

    private final Map<AttachmentId, Long> announcedAt = new HashMap<>();
    private final Map<VolumeId, Long> newestWriter = new HashMap<>();
    private final Map<VolumeId, Long> firstWriteOfNewest = new HashMap<>();
    private final Map<VolumeId, Long> salvagedAt = new HashMap<>();
    private final Set<List<Object>> drops = new HashSet<>();

    /** The volumes with a rotten block, and whether every copy since has had a majority against it. */
    private final Map<VolumeId, Boolean> outvoted = new HashMap<>();

    /** Clones and restores that have read rot, which their replicas may then share. */
    private final Set<VolumeId> filledWithRot = new HashSet<>();

    final Snapshots snapshots = new Snapshots();
    final BackupLedger backups = new BackupLedger(snapshots);
    private long writes;
    private int cursor;

    Ledger(World world, ModelServer server) {
        this.world = world;
        this.server = server;
    }

    void followLog() {
        for (; cursor < server.log.size(); cursor++) {
            Logged logged = server.log.get(cursor);
            if (logged.event() instanceof VolumeAttached attached) {
                announcedAt.put(attached.attachmentId(), logged.position());
            } else if (logged.event() instanceof VolumeSalvaged) {
                // The operator accepted the loss: the promises start afresh, and old clients are theirs to stop.
                salvagedAt.put(new VolumeId(logged.aggregateId()), logged.position());
                allowed.remove(new VolumeId(logged.aggregateId()));
            } else if (logged.event() instanceof DamageMended || logged.event() instanceof DamageLeft) {
                // Or else the scrubs would hide it when replicas in sync have come to differ.
                requireDiskFault("a scrub found " + logged.event());
            } else if (logged.event() instanceof OrderEvent.OrderIssued issued
                    && issued.order() instanceof Order.AddLayer add) {
                snapshots.begun(
                        add.snapshotId(),
                        blocks(add.volumeId()).stream()
                                .mapToLong(NavigableSet::first)
                                .toArray());
            }
            Optional<long[]> restored = backups.follow(logged);
            snapshots
                    .follow(logged)
                    .or(() -> restored)
                    .ifPresent(content -> holdsExactly(new VolumeId(logged.aggregateId()), content));
        }
    }

    void requireDiskFault(String finding) {
        Violation.unless(
                !outvoted.isEmpty() || world.counts.containsKey("reads that failed"),
                "P10",
                () -> finding + ", and no disk had a fault");
    }

    /** As an image or a snapshot has it, whatever was written before. */
    void holdsExactly(VolumeId volume, long[] content) {
        allowed.put(
                volume,
                Arrays.stream(content)
                        .<NavigableSet<Long>>mapToObj(value -> new TreeSet<>(Set.of(value)))
                        .toList());
    }

    boolean isAnnounced(AttachmentId attachment) {
        return announcedAt.containsKey(attachment);
    }

    long issue(VolumeId volume, int block) {
        blocks(volume).get(block).add(++writes);
        return writes;
    }

    void landed(AttachmentId writer, ReplicaStamp replica) {
        boolean inSync = server.volumes.state(replica.volumeId()).replicas().inSync().stream()
                .anyMatch(each -> each.id().equals(replica.replicaId()));
        Violation.unless(
                !inSync || !isSuperseded(replica.volumeId(), writer),
                "P2",
                () -> writer + " wrote to " + replica.replicaId() + " after a newer attachment had");
    }

    void dropped(Epoch epoch, ReplicaId replica) {
        if (drops.add(List.of(epoch, replica))) {
            world.count("drops stored by an engine");
        }
    }

    /** The set that counts is the newest that the engine has stored, which the log may learn later. */
    boolean mayYetLearnOfDrop(Volume volume, ReplicaId replica) {
        return volume.permit().isOpen()
                && drops.contains(List.of(volume.permit().epoch(), replica));
    }

    /** Returns false if the volume has had its rot. */
    boolean rots(VolumeId volume) {
        return outvoted.putIfAbsent(volume, true) == null;
    }

    /** A revert or a clone carries such rot into a volume, where it may have a majority. */
    boolean snapshotRots(VolumeId volume) {
        return outvoted.putIfAbsent(volume, false) == null;
    }

    /** Where no replica of the original answered its check, it may rot unnoticed between the reads of two replicas. */
    void filled(ModelReplica replica) {
        if (Arrays.stream(replica.cached).anyMatch(held -> held == ROT)) {
            filledWithRot.add(replica.stamp.volumeId());
        }
    }

    /** A standby follows a backup that has rot in it. */
    void sharesRot(VolumeId volume) {
        filledWithRot.add(volume);
    }

    /** Only a scrub writes to a member's snapshot. */
    void overwrittenInSnapshot(ReplicaStamp replica, long[] before, long[] after) {
        Volume volume = server.volumes.state(replica.volumeId());
        for (int block = 0; block < after.length && volume.replicas().isInSync(replica.replicaId()); block++) {
            if (before[block] == ROT && after[block] != ROT) {
                world.count("rotten blocks mended in snapshots");
            }
            Violation.unless(
                    after[block] != ROT
                            || before[block] == ROT
                            || filledWithRot.contains(replica.volumeId())
                            || volume.scrubbing().request().prefer() != null,
                    "P10",
                    () -> "a scrub copied rot to a snapshot of " + replica.replicaId());
        }
    }

    /**
     * Rot must not win where two members agree against it. Elsewhere nothing tells it from a write in doubt, or from the other side of a dispute.
     * Once it has been copied for that reason, it may have a majority.
     *
     * @param members what each holds in the same blocks, before the write
     */
    void overwritten(ReplicaStamp replica, long[] before, long[] after, List<long[]> members) {
        for (int block = 0; block < after.length; block++) {
            if (after[block] == ROT && before[block] != ROT) {
                Violation.unless(
                        !twoAgree(members, block) || !outvoted.getOrDefault(replica.volumeId(), false),
                        "P10",
                        () -> "rot was copied to " + replica.replicaId());
                outvoted.put(replica.volumeId(), false);
            } else if (before[block] == ROT && after[block] != ROT) {
                world.count("rotten blocks overwritten");
            }
        }
    }

    /** The answer to a write that had landed before a fence may still be on its way. */
    void acknowledged(VolumeId volume, AttachmentId writer, long write) {
        if (isForgiven(volume, writer)) {
            return;
        }
        if (isSuperseded(volume, writer)) {
            Violation.unless(
                    write < firstWriteOfNewest.get(volume),
                    "P2",
                    () -> writer + " had a write acknowledged that came after a newer attachment's");
        } else if (!announcedAt.get(writer).equals(newestWriter.put(volume, announcedAt.get(writer)))) {
            firstWriteOfNewest.put(volume, write);
        }
        world.count("writes acknowledged");
    }

    void flushed(VolumeId volume, AttachmentId writer, Map<Integer, Long> acknowledged) {
        if (!isForgiven(volume, writer)) {
            acknowledged.forEach(
                    (block, value) -> blocks(volume).get(block).headSet(value).clear());
        }
    }

    void requireFlushedWritesOn(ModelReplica replica, OperationId revert) {
        VolumeId volume = replica.stamp.volumeId();
        for (int block = 0; block < ModelReplica.BLOCKS; block++) {
            NavigableSet<Long> fine = blocks(volume).get(block);
            long held = replica.durableAs(revert)[block];
            // A snapshot that was first seen rotten says nothing about what its good copies hold.
            if (held != ROT
                    && !fine.contains(ROT)
                    && !fine.contains(held)
                    && !(fine.contains(0L) && salvagedAt.containsKey(volume))) {
                throw new Violation(
                        "P1",
                        replica.stamp.replicaId() + " is recorded as in sync with write " + held + " in block " + block
                                + ", but write " + fine.first() + " was flushed");
            }
        }
    }

    private static boolean twoAgree(List<long[]> members, int block) {
        Set<Long> seen = new HashSet<>();
        return members.stream().anyMatch(held -> held[block] != ROT && !seen.add(held[block]));
    }

    private boolean isSuperseded(VolumeId volume, AttachmentId writer) {
        return announcedAt.get(writer) < newestWriter.getOrDefault(volume, 0L);
    }

    private boolean isForgiven(VolumeId volume, AttachmentId writer) {
        return announcedAt.getOrDefault(writer, 0L) < salvagedAt.getOrDefault(volume, 0L);
    }

    private List<NavigableSet<Long>> blocks(VolumeId volume) {
        return allowed.computeIfAbsent(
                volume,
                unused -> Stream.<NavigableSet<Long>>generate(() -> new TreeSet<>(Set.of(0L)))
                        .limit(ModelReplica.BLOCKS)
                        .toList());
    }
}
