package dev.holdfast.sagas.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.aggregates.volume.snapshot.ScheduleRules;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.SnapshotEvent.SchedulesAssigned;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.ChoresView;
import dev.holdfast.projections.volume.SchedulesView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.schedule.Retention;
import dev.holdfast.sagas.schedule.Timetable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides the work on snapshots that nobody asks for: hand the cluster's schedules to the volumes that they select, take the snapshots and
 * backups that are due, delete the snapshots that a schedule no longer keeps, and merge away those that are left half deleted. It also gives up long
 * work on a node that is away.
 */
public final class ChorePlanner {
    private static final Duration MAX_BACK_OFF = Duration.ofMinutes(5);

    /** {@code note} goes on the audit trail. */
    public record Chore(VolumeCommand command, @Nullable String note) {}

    private final Instant now;
    private final Timetable timetable;
    private final List<Schedule> ofCluster;
    private final Predicate<NodeRef> isAway;

    public ChorePlanner(Instant now, List<Schedule> ofCluster, Set<NodeRef> reachable) {
        this.now = now;
        this.timetable = new Timetable(now);
        this.ofCluster = ofCluster;
        this.isAway = node -> !reachable.contains(node);
    }

    public List<Chore> plan(VolumeView volume) {
        List<Chore> chores = new ArrayList<>();
        volume.chores().awaited().stream()
                .map(ChoresView.Awaited::node)
                .distinct()
                .filter(isAway)
                .forEach(node -> chores.add(new Chore(new VolumeCommand.GiveUpOnNode(volume.id(), node), null)));
        if (volume.state() == VolumeState.CREATING || volume.state() == VolumeState.DELETING) {
            return chores;
        }
        // First, so that nothing is deleted under a schedule that has changed or no longer applies.
        if (!followsCluster(volume)) {
            chores.add(new Chore(new VolumeCommand.AssignSchedules(volume.id(), ofCluster), null));
            return chores;
        }
        List<ReplicaId> absent = volume.dispensable(isAway).orElse(null);
        if (absent != null && volume.health() != Health.FAULTED && !now.isBefore(endOfBackOff(volume))) {
            BiConsumer<VolumeCommand.OnLayout, String> add =
                    (command, note) -> chores.add(new Chore(command.without(absent), note));
            volume.layout().schedules().stream()
                    .filter(schedule -> isDue(volume, schedule))
                    .forEach(schedule -> runOf(volume, schedule)
                            .ifPresent(run -> add.accept(run, "The schedule " + schedule.name() + " is due.")));
            if (volume.chores().deletions().isEmpty()) {
                deleteUnwanted(volume, add);
            }
        }
        return chores;
    }

    /** When time alone may next give the volume a chore. */
    public Optional<Instant> nextLook(VolumeView volume) {
        return Stream.concat(
                        Stream.of(endOfBackOff(volume)),
                        volume.layout().schedules().stream()
                                .flatMap(schedule -> Stream.of(
                                        timetable.periodOf(schedule).end(),
                                        retryAfterRefusal(volume, schedule),
                                        retryAfterFailure(volume, schedule))))
                .filter(now::isBefore)
                .min(Comparator.naturalOrder());
    }

    /** Whether its copies of the cluster's schedules are current. */
    public boolean followsCluster(VolumeView volume) {
        return ScheduleRules.assignment(volume.spec(), volume.layout(), ofCluster)
                .equals(new SchedulesAssigned(
                        volume.layout().schedules().stream()
                                .filter(Schedule::ofCluster)
                                .toList(),
                        volume.chores().schedules().skipped().stream()
                                .map(SchedulesView.Skipped::what)
                                .toList()));
    }

    private boolean isDue(VolumeView volume, Schedule schedule) {
        Instant last = volume.chores().lastTaken().get(schedule.name().value());
        return volume.layout().standby().isEmpty()
                && timetable.isDue(schedule, volume.scheduledSince(schedule), last)
                && !now.isBefore(retryAfterRefusal(volume, schedule))
                && !now.isBefore(retryAfterFailure(volume, schedule))
                && madeBy(schedule, volume, SnapshotState.CREATING).isEmpty()
                && volume.backups().running().stream()
                        .noneMatch(running ->
                                schedule.name().equals(running.request().schedule()));
    }

    /** Empty if the period's snapshot or backup is there, as for a schedule that was ended and set again. */
    private Optional<VolumeCommand.OnLayout> runOf(VolumeView volume, Schedule schedule) {
        String name = schedule.nameFor(timetable.periodOf(schedule).start());
        TargetName target = schedule.target();
        if (target == null) {
            SnapshotName snapshot = new SnapshotName(name);
            return volume.layout()
                            .find(snapshot)
                            .filter(same -> !same.is(SnapshotState.DELETING))
                            .isPresent()
                    ? Optional.empty()
                    : Optional.of(
                            new VolumeCommand.TakeSnapshot(volume.id(), snapshot, schedule.name(), Precondition.NONE));
        }
        BackupName backup = new BackupName(name);
        return volume.backups()
                        .lastOn(target)
                        .filter(last -> last.name().equals(backup))
                        .isPresent()
                ? Optional.empty()
                : Optional.of(new VolumeCommand.TakeBackup(
                        volume.id(), backup, target, null, schedule.name(), Precondition.NONE));
    }

    private static void deleteUnwanted(VolumeView volume, BiConsumer<VolumeCommand.OnLayout, String> add) {
        BiConsumer<Snapshot, String> delete = (snapshot, note) ->
                add.accept(new VolumeCommand.DeleteSnapshot(volume.id(), snapshot.id(), Precondition.NONE), note);
        volume.layout()
                .in(SnapshotState.DELETING)
                .forEach(snapshot -> delete.accept(snapshot, "Its layer is left over."));
        for (Schedule schedule : volume.layout().schedules()) {
            if (schedule.target() == null) {
                Retention.expired(
                                schedule,
                                madeBy(schedule, volume, SnapshotState.READY),
                                snapshot -> requireNonNullElse(snapshot.takenAt(), volume.createdAt()))
                        .forEach(snapshot -> delete.accept(snapshot, Retention.note(schedule)));
            }
        }
    }

    private static Instant endOfBackOff(VolumeView volume) {
        Instant failed = volume.chores().failedAt();
        return failed == null ? Instant.MIN : backOff(failed, volume.chores().setbacks());
    }

    private static Instant retryAfterFailure(VolumeView volume, Schedule schedule) {
        return Optional.ofNullable(schedule.target())
                .flatMap(volume.backups()::failureOn)
                .map(failure ->
                        backOff(failure.setback().at(), failure.setback().count() + 1))
                .orElse(Instant.MIN);
    }

    private static Instant backOff(Instant from, int doublings) {
        return from.plusSeconds(Math.min(MAX_BACK_OFF.toSeconds(), 1L << Math.min(doublings, 20)));
    }

    /** A refused snapshot is tried again within its period, if that is long. */
    private Instant retryAfterRefusal(VolumeView volume, Schedule schedule) {
        return volume.chores().refused().stream()
                .filter(refused -> refused.schedule().equals(schedule.name())
                        && !refused.at().isBefore(timetable.periodOf(schedule).start()))
                .map(refused -> refused.at().plus(MAX_BACK_OFF))
                .findFirst()
                .orElse(Instant.MIN);
    }

    private static List<Snapshot> madeBy(Schedule schedule, VolumeView volume, SnapshotState state) {
        return volume.layout().in(state).stream()
                .filter(snapshot -> schedule.name().equals(snapshot.schedule()) && !snapshot.temporary())
                .toList();
    }
}
