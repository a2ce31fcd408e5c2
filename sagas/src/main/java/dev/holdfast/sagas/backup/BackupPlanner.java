package dev.holdfast.sagas.backup;

import dev.holdfast.aggregates.backup.Job;
import dev.holdfast.commands.TargetCommand.StartCleanUp;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.FollowBackup;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.volume.BackupsView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.view.ClusterViews;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Decides the work on backups that nobody asks for: the targets' jobs, the clean-ups that are owed, and what standby volumes follow. */
public final class BackupPlanner {
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
    private static final Duration LONGEST_CLEAN_UP_PAUSE = Duration.ofHours(1);
    private static final Duration LONGEST_FOLLOW_PAUSE = Duration.ofMinutes(5);

    private BackupPlanner() {}

    /** {@code listed} gives what a target was last seen to hold. */
    public static Moves plan(
            Instant now,
            List<TargetView> targets,
            List<NodeView> nodes,
            List<VolumeView> volumes,
            Function<TargetView, List<Backup>> listed) {
        Moves moves = new Moves();
        List<NodeRef> reachable =
                nodes.stream().filter(NodeView::reachable).map(NodeView::node).toList();
        List<NodeRef> able = nodes.stream()
                .filter(node -> node.reachable() && ClusterViews.hasEngine(node))
                .map(NodeView::node)
                .toList();
        for (TargetView target : targets) {
            for (Job job : target.state().jobs()) {
                if (job.cleansUp() || job.kind() == OperationKind.VERIFY_BACKUP) {
                    Runner.watch(
                            job.cleansUp() ? TargetSaga.CLEAN_UP : TargetSaga.VERIFY,
                            new TargetRun(target, job, able, moves));
                }
            }
            target.untidy().stream()
                    .filter(untidy -> !target.state().isCleaningUp(untidy.volumeId())
                            && hasPaused(now, untidy.at(), untidy.attempts(), LONGEST_CLEAN_UP_PAUSE))
                    .forEach(untidy ->
                            moves.send(new StartCleanUp(target.name(), untidy.volumeId()), Origin.of(Actor.HOLDFAST)));
            volumes.stream()
                    .filter(volume -> mayFollow(volume, target))
                    .flatMap(volume -> follow(now, volume, target, listed.apply(target), reachable).stream())
                    .forEach(follow -> moves.send(follow, Origin.of(Actor.HOLDFAST)));
        }
        return moves;
    }

    /** The newest backup of the volume that the standby follows. */
    public static Optional<Backup> newest(Standby standby, TargetView target, List<Backup> listed) {
        return listed.stream()
                .filter(backup ->
                        backup.volumeId().equals(standby.point().backup().volumeId())
                                && target.state().deletionOf(backup.id()).isEmpty())
                .max(Comparator.comparing(Backup::takenAt));
    }

    private static boolean mayFollow(VolumeView volume, TargetView target) {
        return volume.layout()
                        .standby()
                        .filter(standby -> standby.point().target().equals(target.name()))
                        .isPresent()
                && volume.state() == VolumeState.DETACHED
                && volume.health() != Health.FAULTED
                && volume.backups().following().isEmpty()
                && volume.layout().in(SnapshotState.DELETING).isEmpty();
    }

    private static Optional<VolumeCommand> follow(
            Instant now, VolumeView volume, TargetView target, List<Backup> listed, List<NodeRef> reachable) {
        Standby standby = volume.layout().standby().orElseThrow();
        BackupsView.Setback setback = volume.backups().followSetback();
        return newest(standby, target, listed)
                .filter(Backup::readable)
                // A backup that is newer than the last failure is worth an early try, before its schedule deletes it
                // too.
                .filter(backup -> setback == null
                        || hasPaused(
                                now,
                                setback.at(),
                                backup.takenAt().isAfter(setback.at()) ? 1 : setback.count(),
                                LONGEST_FOLLOW_PAUSE))
                .map(backup -> RestorePoint.of(target.name(), backup))
                .filter(standby::isBehind)
                .flatMap(point -> volume.dispensable(node -> !reachable.contains(node))
                        .map(absent -> new FollowBackup(volume.id(), point, Precondition.NONE).without(absent)));
    }

    private static boolean hasPaused(Instant now, Instant since, int attempts, Duration longest) {
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(attempts - 1, 20));
        return !now.isBefore(since.plus(Collections.min(List.of(pause, longest))));
    }
}
