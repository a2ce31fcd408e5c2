package simulation;

import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A backup target: what it lists, what unfinished and deleted backups have left on it, and its tombstones. */
final class ModelTarget {

    @SuppressWarnings("ArrayRecordComponent")
    record Stored(Backup backup, long[] content) {}

    final TargetName name;
    final Map<BackupId, Stored> listed = new LinkedHashMap<>();

    /** The backups that have begun to send, and are neither listed nor deleted. */
    final Set<BackupId> claims = new HashSet<>();

    /** The deleted backups whose space has not been freed. */
    final Set<BackupRef> garbage = new HashSet<>();

    final Set<BackupId> tombstones = new HashSet<>();
    boolean down;
    boolean full;

    ModelTarget(String name) {
        this.name = new TargetName(name);
    }

    List<Backup> list() {
        return listed.values().stream().map(Stored::backup).toList();
    }

    List<Backup> list(VolumeId volume) {
        return list().stream()
                .filter(backup -> backup.volumeId().equals(volume))
                .toList();
    }

    /** As another cluster does, which cleans up after itself. */
    void deleteBehindTheBack(BackupId backup) {
        listed.remove(backup);
        tombstones.add(backup);
    }

    /** {@code builtOn} are the bases of the uploads that run. A full target takes no tombstone. */
    Outcome cleanUp(Order.CleanUpTarget order, Set<BackupId> builtOn) {
        if (full && !Collections.disjoint(builtOn, order.delete())) {
            return Outcome.Failed.because(FailureCode.TARGET_FAILED, "the target is full");
        }
        for (BackupId backup : order.delete()) {
            if (listed.remove(backup) != null || claims.remove(backup)) {
                garbage.add(new BackupRef(order.volumeId(), backup));
            }
            if (!full) {
                tombstones.add(backup);
            }
        }
        garbage.removeIf(dead -> dead.volumeId().equals(order.volumeId()) && !builtOn.contains(dead.id()));
        return new Outcome.CleanedUp(
                Size.ZERO,
                full || garbage.stream().anyMatch(dead -> dead.volumeId().equals(order.volumeId())));
    }
}
