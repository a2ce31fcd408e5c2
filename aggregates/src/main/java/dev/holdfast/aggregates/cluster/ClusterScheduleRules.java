package dev.holdfast.aggregates.cluster;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ClusterEvent.ClusterScheduleRemoved;
import dev.holdfast.commands.event.ClusterEvent.ClusterScheduleSet;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import java.util.List;

/** The schedules of the cluster. The planner hands each to the volumes that it selects. */
final class ClusterScheduleRules {
    private ClusterScheduleRules() {}

    static Reply set(ClusterChange change, Schedule schedule) {
        ClusterState state = change.state();
        if (state.schedule(schedule.name()).isEmpty() && state.schedules().size() >= Schedule.MAX_OF_CLUSTER) {
            throw RefusalCode.TOO_MANY_SNAPSHOTS.exception(
                    "The cluster has " + Schedule.MAX_OF_CLUSTER + " schedules, which is the limit.",
                    "Delete one first.");
        }
        return change.atOnce(
                OperationKind.SETTINGS,
                state.schedules().contains(schedule) ? List.of() : List.of(new ClusterScheduleSet(schedule)));
    }

    static Reply remove(ClusterChange change, ScheduleName name) {
        return change.atOnce(
                OperationKind.SETTINGS,
                change.state().schedule(name).isEmpty() ? List.of() : List.of(new ClusterScheduleRemoved(name)));
    }

    /** In a recovery, which leaves exactly these. */
    static void adopt(ClusterChange change, OperationId recovery, List<Schedule> schedules) {
        List<Schedule> before = change.state().schedules();
        before.stream()
                .map(Schedule::name)
                .filter(name -> schedules.stream().noneMatch(each -> each.name().equals(name)))
                .forEach(name -> change.emit(recovery, new ClusterScheduleRemoved(name)));
        schedules.stream()
                .filter(schedule -> !before.contains(schedule))
                .forEach(schedule -> change.emit(recovery, new ClusterScheduleSet(schedule)));
    }
}
