package dev.holdfast.aggregates.volume.snapshot;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.SnapshotEvent.ScheduleRemoved;
import dev.holdfast.commands.event.SnapshotEvent.ScheduleSet;
import dev.holdfast.commands.event.SnapshotEvent.SchedulesAssigned;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.SkippedSchedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A volume's schedules, on which the planner acts. Beside its own, it holds a copy of each of the cluster's that it follows. So one
 * decision covers the names and the limits of both.
 */
public final class ScheduleRules {
    private static final String LIMITS =
            Schedule.MAX_PER_VOLUME + " schedules and " + Layout.MAX_SNAPSHOTS + " snapshots";

    private ScheduleRules() {}

    public static Reply set(VolumeChange change, Schedule schedule) {
        Volume volume = change.volume();
        refuseIfOfCluster(volume, schedule.name(), "Choose another name.");
        if (schedule.target() != null && volume.isLocal()) {
            throw LocalLimits.noBackups();
        }
        List<Schedule> all = Stream.concat(
                        volume.layout().schedules().stream()
                                .filter(other -> !other.name().equals(schedule.name())),
                        Stream.of(schedule))
                .toList();
        if (!fit(all)) {
            throw RefusalCode.TOO_MANY_SNAPSHOTS.exception(
                    volume.name() + " would have " + all.size() + " schedules that need " + snapshotsNeeded(all)
                            + " snapshots, and the limits are " + LIMITS + ".",
                    "Keep fewer. Each schedule needs one more than it keeps, and those of the cluster count too.");
        }
        return update(change, !volume.layout().schedules().contains(schedule), new ScheduleSet(schedule));
    }

    public static Reply remove(VolumeChange change, ScheduleName name) {
        refuseIfOfCluster(
                change.volume(),
                name,
                "Change the volume's labels, or end it for all with 'holdfast schedule delete " + name + "'.");
        return update(change, change.volume().layout().schedule(name).isPresent(), new ScheduleRemoved(name));
    }

    /** Whether a run that the planner has proposed may start. If the volume is at its limit, it records why not. */
    public static boolean admitsRun(VolumeChange change, ScheduleName name, @Nullable TargetName target) {
        Volume volume = change.volume();
        if (volume.layout()
                .schedule(name)
                .filter(schedule -> Objects.equals(schedule.target(), target))
                .isEmpty()) {
            return false;
        } else if (SnapshotRules.isAtLimit(volume)) {
            change.lead(new SnapshotEvent.ScheduleRefused(name, SnapshotRules.limitOf(volume) + " Delete one."));
            return false;
        }
        return true;
    }

    public static void assign(VolumeChange change, List<Schedule> ofCluster) {
        Volume volume = change.volume();
        if (volume.is(Lifecycle.Stage.READY)) {
            change.lead(assignment(volume.present().spec(), volume.layout(), ofCluster));
        }
    }

    /** Which of the cluster's schedules the volume is to follow. None displaces one that it follows already, or one of its own. A standby follows none. */
    public static SchedulesAssigned assignment(VolumeSpec spec, Layout layout, List<Schedule> ofCluster) {
        List<Schedule> selecting = ofCluster.stream()
                .filter(schedule -> layout.standby().isEmpty()
                        && requireNonNull(schedule.selector()).matches(spec.labels()))
                .toList();
        List<Schedule> followed = layout.schedules().stream()
                .filter(schedule -> !schedule.ofCluster() || selecting.contains(schedule))
                .collect(Collectors.toCollection(ArrayList::new));
        Map<Schedule, String> obstacles = new HashMap<>();
        selecting.stream()
                .filter(schedule -> !layout.schedules().contains(schedule))
                .sorted(Comparator.comparing(
                        schedule -> layout.schedule(schedule.name()).isEmpty()))
                .forEachOrdered(schedule -> obstacle(spec, followed, schedule)
                        .ifPresentOrElse(detail -> obstacles.put(schedule, detail), () -> followed.add(schedule)));
        return new SchedulesAssigned(
                selecting.stream().filter(followed::contains).toList(),
                selecting.stream()
                        .filter(obstacles::containsKey)
                        .map(schedule -> new SkippedSchedule(schedule, requireNonNull(obstacles.get(schedule))))
                        .toList());
    }

    private static Optional<String> obstacle(VolumeSpec spec, List<Schedule> followed, Schedule schedule) {
        if (schedule.target() != null && spec.local()) {
            Refusal refusal = LocalLimits.noBackups().refusal();
            return Optional.of(refusal.detail() + " " + refusal.hint() + " Keep it out of the selector.");
        } else if (followed.stream().anyMatch(other -> other.name().equals(schedule.name()))) {
            return Optional.of(
                    "The volume has a schedule of its own with that name. End that one, or keep the volume out of the selector.");
        }
        return fit(Immutables.plus(followed, schedule))
                ? Optional.empty()
                : Optional.of("With it, the volume would exceed its limits of " + LIMITS
                        + ". Keep fewer, or end another schedule.");
    }

    private static boolean fit(List<Schedule> schedules) {
        return schedules.size() <= Schedule.MAX_PER_VOLUME && snapshotsNeeded(schedules) <= Layout.MAX_SNAPSHOTS;
    }

    private static int snapshotsNeeded(List<Schedule> schedules) {
        return schedules.stream().mapToInt(Schedule::snapshotsNeeded).sum();
    }

    private static void refuseIfOfCluster(Volume volume, ScheduleName name, String hint) {
        if (volume.layout().schedule(name).filter(Schedule::ofCluster).isPresent()) {
            throw RefusalCode.NAME_TAKEN.exception(
                    name + " is a schedule of the cluster, which selects " + volume.name() + " by its labels.", hint);
        }
    }

    private static Reply update(VolumeChange change, boolean news, SnapshotEvent event) {
        Conflicts.refuseIfBusy(change.volume(), OperationKind.UPDATE);
        return change.atOnce(OperationKind.UPDATE, news ? List.of(event) : List.of());
    }
}
