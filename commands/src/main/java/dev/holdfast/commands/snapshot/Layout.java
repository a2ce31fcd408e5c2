package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A volume's snapshots, and the rest of what it has beyond one layer of one size.
 *
 * @param snapshots oldest first
 * @param requestedSizeBytes the size that an expansion has asked for and not reached
 * @param revertId the last revert
 */
public record Layout(
        List<Snapshot> snapshots,
        List<Schedule> schedules,
        @Nullable Size requestedSizeBytes,
        @Nullable OperationId revertId,
        @Nullable VolumeSource source) {
    public static final Layout PLAIN = new Layout(List.of(), List.of(), null, null, null);

    /** Each is a layer that a read may have to pass through, and a file that a rebuild has to fetch. */
    public static final int MAX_SNAPSHOTS = 64;

    public Optional<Snapshot> find(SnapshotId id) {
        return snapshots.stream().filter(snapshot -> snapshot.id().equals(id)).findFirst();
    }

    /** One that is being deleted gives up its name to a newer one. */
    public Optional<Snapshot> find(SnapshotName name) {
        return snapshots.stream()
                .filter(snapshot -> snapshot.name().equals(name))
                .min(Comparator.comparing(snapshot -> snapshot.is(SnapshotState.DELETING)));
    }

    public Optional<Schedule> schedule(ScheduleName name) {
        return schedules.stream()
                .filter(schedule -> schedule.name().equals(name))
                .findFirst();
    }

    public List<Snapshot> in(SnapshotState state) {
        return snapshots.stream().filter(snapshot -> snapshot.is(state)).toList();
    }

    public Optional<Standby> standby() {
        return Optional.ofNullable(source).map(VolumeSource::standby);
    }
}
