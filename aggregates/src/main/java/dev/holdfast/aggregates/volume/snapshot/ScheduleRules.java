package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.SnapshotEvent.ScheduleRemoved;
import dev.holdfast.commands.event.SnapshotEvent.ScheduleSet;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import java.util.List;
import java.util.stream.Stream;

/** A volume's snapshot schedules. The planner acts on them. */
public final class ScheduleRules {
    private ScheduleRules() {}

    public static Reply set(VolumeChange change, Schedule schedule) {
        Volume volume = change.volume();
        List<Schedule> others = volume.layout().schedules().stream()
                .filter(other -> !other.name().equals(schedule.name()))
                .toList();
        // Each takes its next snapshot before it deletes its oldest.
        int needed = Stream.concat(others.stream(), Stream.of(schedule))
                .mapToInt(each -> each.keep() + 1)
                .sum();
        if (others.size() >= Schedule.MAX_PER_VOLUME || needed > Layout.MAX_SNAPSHOTS) {
            throw RefusalCode.TOO_MANY_SNAPSHOTS.exception(
                    volume.name() + " would have " + (others.size() + 1) + " schedules that need " + needed
                            + " snapshots, and the limits are " + Schedule.MAX_PER_VOLUME + " and "
                            + Layout.MAX_SNAPSHOTS + ".",
                    "Keep fewer. Each schedule needs one more than it keeps.");
        }
        return update(change, !volume.layout().schedules().contains(schedule), new ScheduleSet(schedule));
    }

    public static Reply remove(VolumeChange change, ScheduleName name) {
        boolean present = change.volume().layout().schedules().stream()
                .anyMatch(schedule -> schedule.name().equals(name));
        return update(change, present, new ScheduleRemoved(name));
    }

    private static Reply update(VolumeChange change, boolean news, SnapshotEvent event) {
        Conflicts.refuseIfBusy(change.volume(), OperationKind.UPDATE);
        return change.atOnce(OperationKind.UPDATE, news ? List.of(event) : List.of());
    }
}
