package simulation;

import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.ScrubEvent.DamageMended;
import dev.holdfast.commands.event.TargetEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.Text;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** P12, and what users were told about backups and standbys. It goes by the log and the modelled targets, and not by the rules' state. */
final class BackupLedger {

    private final Snapshots snapshots;
    private final Map<BackupId, long[]> contents = new HashMap<>();
    private final Map<BackupId, BackupRef> refs = new HashMap<>();
    private final Map<BackupId, BackupEvent.BackupRequested> requests = new LinkedHashMap<>();
    private final Set<BackupId> completed = new HashSet<>();
    private final Set<BackupId> abandoned = new HashSet<>();

    /** Those that somebody has asked to delete, in whichever cluster. */
    private final Set<BackupId> unwanted = new HashSet<>();

    /** Those whose target was removed by force before they had been cleaned up, and so keeps whatever it had of them. */
    private final Set<BackupId> stranded = new HashSet<>();

    private final Set<BackupId> deleted = new HashSet<>();

    /** Those whose volume a scrub has mended since. No later backup may take rot over from them. */
    private final Set<BackupId> outdated = new HashSet<>();

    /** By volume and target. */
    private final Map<List<Text>, BackupEvent.BackupCompleted> latest = new HashMap<>();

    private final Map<VolumeId, BackupId> restoredFrom = new HashMap<>();
    private final Set<VolumeId> promoted = new HashSet<>();
    private final Set<TargetName> removed = new HashSet<>();

    /** Whether the last request to remove a target was forced. */
    boolean forcing;

    BackupLedger(Snapshots snapshots) {
        this.snapshots = snapshots;
    }

    /** What the event's volume has to read as from now on, if the event says. */
    Optional<long[]> follow(Logged logged) {
        Event event = logged.event();
        if (event instanceof TargetEvent.TargetSet set) {
            removed.remove(set.name());
        } else if (event instanceof TargetEvent.TargetRemoved gone) {
            removed.add(gone.name());
            latest.values().removeIf(done -> done.target().equals(gone.name()));
            requests.values().stream()
                    .filter(request -> forcing && request.target().equals(gone.name()))
                    .forEach(request -> stranded.add(request.backupId()));
        } else if (event instanceof TargetEvent.BackupDeleted gone) {
            deleted.add(gone.backup().id());
        } else if (logged.aggregateType() == AggregateType.VOLUME) {
            return onVolume(new VolumeId(logged.aggregateId()), event).map(contents::get);
        }
        return Optional.empty();
    }

    private Optional<BackupId> onVolume(VolumeId volume, Event event) {
        if (event instanceof BackupEvent.BackupRequested request) {
            requests.put(request.backupId(), request);
            refs.put(request.backupId(), new BackupRef(volume, request.backupId()));
            if (removed.contains(request.target())) {
                stranded.add(request.backupId());
            }
        } else if (event instanceof BackupEvent.BackupCompleted done) {
            require(contents.containsKey(done.backupId()), () -> done + " was never listed");
            completed.add(done.backupId());
            latest.put(List.of(volume, done.target()), done);
        } else if (event instanceof BackupEvent.BackupAbandoned given) {
            require(!completed.contains(given.backupId()), () -> given + " had been completed");
            abandoned.add(given.backupId());
        } else if (event instanceof DamageMended) {
            completed.stream()
                    .filter(backup -> refs.get(backup).volumeId().equals(volume))
                    .forEach(outdated::add);
        } else if (event instanceof BackupEvent.StandbyPromoted) {
            promoted.add(volume);
        } else if (event instanceof BackupEvent.BackupFollowed followed) {
            require(!promoted.contains(volume), () -> volume + " has followed a backup after its promotion");
            return Optional.of(followed.point().id());
        } else if (event instanceof VolumeEvent.CreateRequested create
                && create.from() != null
                && create.from().restore() != null) {
            restoredFrom.put(volume, create.from().restore().point().id());
        } else if (event instanceof VolumeEvent.VolumeCreated) {
            return Optional.ofNullable(restoredFrom.get(volume));
        } else if (event instanceof BackupEvent.BackupPlanned plan && plan.base() != null) {
            BackupId base = plan.base().backupId();
            require(
                    !outdated.contains(base)
                            || Arrays.stream(contents.get(base)).noneMatch(held -> held == Ledger.ROT),
                    () -> plan + " builds on rot that a scrub has mended");
        }
        return Optional.empty();
    }

    /** The blocks that were not {@code read} are the base's. */
    void listed(Order.UploadBackup order, long[] content, List<Integer> read) {
        long[] right = snapshots.contentOf(order.snapshotId());
        for (int block = 0; block < content.length; block++) {
            require(
                    content[block] == Ledger.ROT
                            ? !read.contains(block)
                                    || snapshots.isRotten(order.digest().value())
                            : content[block] == right[block] || right[block] == Ledger.ROT,
                    () -> order.backup().id() + " is listed with " + Arrays.toString(content)
                            + ", and its snapshot holds " + Arrays.toString(right));
        }
        contents.put(order.backup().id(), content);
    }

    void listedByAnother(BackupRef backup, long[] content) {
        refs.put(backup.id(), backup);
        contents.put(backup.id(), content);
    }

    void askedToDelete(BackupId backup) {
        unwanted.add(backup);
    }

    void deleting(BackupId backup) {
        require(
                unwanted.contains(backup) || abandoned.contains(backup),
                () -> backup + " is deleted, and nobody asked for that");
    }

    /** Whether it is right to tell a user that the backup is there. */
    boolean counts(BackupId backup) {
        return completed.contains(backup) || stranded.contains(backup);
    }

    /** After a salvage it may be another backup than the one that it names, but still a whole one. */
    void requireOn(ModelReplica replica, Standby standby, OperationId revert) {
        long[] held = replica.stamp.isPreparedFor(revert) ? replica.prepared : replica.cached;
        Stream<BackupId> candidates = standby.exact()
                ? Stream.of(standby.point().id())
                : contents.keySet().stream()
                        .filter(backup -> refs.get(backup)
                                .volumeId()
                                .equals(standby.point().backup().volumeId()));
        require(
                candidates
                        .map(contents::get)
                        .anyMatch(content -> IntStream.range(0, held.length)
                                .allMatch(block -> held[block] == content[block]
                                        || held[block] == Ledger.ROT
                                        || content[block] == Ledger.ROT)),
                () -> replica + " is in sync with a standby of " + standby + ", which holds "
                        + Arrays.toString(contents.get(standby.point().id())));
    }

    /** Whether the snapshot is that of the volume's latest backup on a target, which this cluster has not deleted. */
    boolean isBase(Snapshot snapshot) {
        return latest.values().stream()
                .anyMatch(done -> done.snapshotId().equals(snapshot.id()) && !deleted.contains(done.backupId()));
    }

    /** For when everything has gone quiet. */
    void checkRest(ModelTarget target) {
        for (BackupEvent.BackupRequested request : requests.values()) {
            BackupId backup = request.backupId();
            if (request.target().equals(target.name)) {
                boolean listed = target.listed.containsKey(backup);
                require(
                        !abandoned.contains(backup)
                                || stranded.contains(backup)
                                || !(listed || target.claims.contains(backup)),
                        () -> backup + " was abandoned, and is still on its target");
                require(
                        !completed.contains(backup)
                                || listed != unwanted.contains(backup)
                                || (listed && stranded.contains(backup)),
                        () -> backup
                                + (listed ? " is listed after its deletion" : " has succeeded, and is not listed"));
            }
        }
        require(
                target.garbage.stream().allMatch(dead -> stranded.contains(dead.id())),
                () -> target.name + " keeps the space of " + target.garbage);
    }

    private static void require(boolean holds, Supplier<String> otherwise) {
        Violation.unless(holds, "P12", otherwise);
    }
}
