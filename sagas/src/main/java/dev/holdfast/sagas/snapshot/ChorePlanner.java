package dev.holdfast.sagas.snapshot;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.volume.ChoresView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides the work on snapshots that nobody asks for: take those that are due, delete those that a schedule no longer keeps,
 * and merge away those that are left half deleted. It also gives up long work on a node that is away.
 */
public final class ChorePlanner {
    private static final Duration MAX_BACK_OFF = Duration.ofMinutes(5);

    /**
     * A volume that may have chores.
     *
     * @param usable whether it is neither being created or deleted nor faulted
     * @param absent the in-sync replicas that its chores have to go on without. It is null if too many nodes are away for that.
     * @param awaited the nodes that have a long order open
     * @param deleting whether a snapshot's deletion runs
     * @param lastTaken by the schedule's name
     * @param retryFrom when the last of {@code setbacks} failures in a row was
     */
    public record Facts(
            VolumeId id,
            Layout layout,
            boolean usable,
            @Nullable List<ReplicaId> absent,
            List<NodeRef> awaited,
            boolean deleting,
            Map<String, Instant> lastTaken,
            List<ChoresView.Refused> refused,
            int setbacks,
            @Nullable Instant retryFrom) {}

    /** {@code note} goes on the audit trail. */
    public record Chore(VolumeCommand command, @Nullable String note) {}

    private ChorePlanner() {}

    public static List<Chore> plan(Instant now, Predicate<NodeRef> isAway, List<Facts> volumes) {
        List<Chore> chores = new ArrayList<>();
        for (Facts volume : volumes) {
            volume.awaited().stream()
                    .filter(isAway)
                    .forEach(node -> chores.add(new Chore(new VolumeCommand.GiveUpOnNode(volume.id(), node), null)));
            if (volume.usable() && volume.absent() != null && !isBackingOff(now, volume)) {
                volume.layout().schedules().stream()
                        .filter(schedule -> isDue(now, volume, schedule))
                        .forEach(schedule -> chores.add(chore(
                                volume,
                                new VolumeCommand.TakeSnapshot(
                                        volume.id(), schedule.nameAt(now), schedule.name(), Precondition.NONE),
                                "The schedule " + schedule.name() + " is due.")));
                if (!volume.deleting()) {
                    chores.addAll(deletions(volume));
                }
            }
        }
        return chores;
    }

    private static boolean isBackingOff(Instant now, Facts volume) {
        Instant from = volume.retryFrom();
        return from != null
                && now.isBefore(
                        from.plusSeconds(Math.min(MAX_BACK_OFF.toSeconds(), 1L << Math.min(volume.setbacks(), 20))));
    }

    /** Periods that were missed are not made up for. A refused snapshot is tried again within its period, if that is long. */
    private static boolean isDue(Instant now, Facts volume, Schedule schedule) {
        return volume.lastTaken()
                        .getOrDefault(schedule.name().value(), Instant.MIN)
                        .isBefore(schedule.periodOf(now))
                && of(volume, schedule, SnapshotState.CREATING).isEmpty()
                && volume.refused().stream()
                        .noneMatch(refused -> refused.schedule().equals(schedule.name())
                                && !refused.at().isBefore(schedule.periodOf(now))
                                && now.isBefore(refused.at().plus(MAX_BACK_OFF)));
    }

    private static List<Chore> deletions(Facts volume) {
        List<Chore> chores = new ArrayList<>();
        volume.layout()
                .in(SnapshotState.DELETING)
                .forEach(snapshot -> chores.add(deletion(volume, snapshot, "Its layer is left over.")));
        for (Schedule schedule : volume.layout().schedules()) {
            List<Snapshot> ready = of(volume, schedule, SnapshotState.READY);
            ready.subList(0, Math.max(0, ready.size() - schedule.keep()))
                    .forEach(snapshot -> chores.add(deletion(
                            volume, snapshot, "The schedule " + schedule.name() + " keeps " + schedule.keep() + ".")));
        }
        return chores;
    }

    private static Chore deletion(Facts volume, Snapshot snapshot, String note) {
        return chore(volume, new VolumeCommand.DeleteSnapshot(volume.id(), snapshot.id(), Precondition.NONE), note);
    }

    private static Chore chore(Facts volume, VolumeCommand.OnLayout command, String note) {
        return new Chore(command.without(requireNonNull(volume.absent())), note);
    }

    private static List<Snapshot> of(Facts volume, Schedule schedule, SnapshotState state) {
        return volume.layout().in(state).stream()
                .filter(snapshot -> schedule.name().equals(snapshot.schedule()))
                .toList();
    }
}
