package dev.holdfast.commands.event;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.SkippedSchedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events of a volume's snapshots. */
public sealed interface SnapshotEvent extends Event {
    @TypeName("snapshot.requested")
    record SnapshotRequested(
            SnapshotId snapshotId,
            SnapshotName name,
            @Nullable ScheduleName schedule,
            boolean temporary) implements SnapshotEvent {}

    /** Every in-sync replica holds it, at the same point. */
    @TypeName("snapshot.taken")
    record SnapshotTaken(SnapshotId snapshotId, SnapshotName name, Size sizeBytes) implements SnapshotEvent {}

    /** It cannot be read any more. This also follows a snapshot that came to nothing, and the end of a temporary one's use. */
    @TypeName("snapshot.delete-requested")
    record SnapshotDeleteRequested(SnapshotId snapshotId, SnapshotName name) implements SnapshotEvent {}

    /** No in-sync replica has its layer. */
    @TypeName("snapshot.deleted")
    record SnapshotDeleted(SnapshotId snapshotId, SnapshotName name) implements SnapshotEvent {}

    @TypeName("volume.revert-requested")
    record RevertRequested(SnapshotId snapshotId, SnapshotName name) implements SnapshotEvent {}

    /** From here on the volume reads as the snapshot does. Later snapshots stay. */
    @TypeName("volume.reverted")
    record VolumeReverted(
            SnapshotId snapshotId,
            SnapshotName name,
            @Override OperationId revertId) implements SnapshotEvent, TopLayerReplaced {}

    @TypeName("snapshot.schedule-set")
    record ScheduleSet(Schedule schedule) implements SnapshotEvent {}

    /** A snapshot that was due could not be taken, for lack of room or at the limit of snapshots. The schedule tries again. */
    @TypeName("snapshot.schedule-refused")
    record ScheduleRefused(ScheduleName name, String detail) implements SnapshotEvent {}

    /** Its snapshots stay. */
    @TypeName("snapshot.schedule-removed")
    record ScheduleRemoved(ScheduleName name) implements SnapshotEvent {}

    /** The volume follows exactly these of the cluster's schedules, beside its own. What the others have made stays. */
    @TypeName("snapshot.schedules-assigned")
    record SchedulesAssigned(List<Schedule> schedules, List<SkippedSchedule> skipped) implements SnapshotEvent {}

    /** The salvaged replica has this shape, and only the {@code kept} snapshots. The layers of {@code leftovers} are to be merged away. */
    @TypeName("volume.layout-salvaged")
    record LayoutSalvaged(Shape shape, List<SnapshotId> kept, List<Snapshot> leftovers) implements SnapshotEvent {}
}
