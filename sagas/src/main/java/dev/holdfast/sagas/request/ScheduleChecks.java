package dev.holdfast.sagas.request;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.sagas.view.ClusterViews;
import java.util.stream.Stream;

/** What the views have to say against a schedule, of a volume or of the cluster. */
public final class ScheduleChecks {
    private ScheduleChecks() {}

    public static Schedule checked(ViewQueries views, Schedule schedule) {
        if (schedule.target() != null) {
            BackupRequests.target(views, schedule.target());
        }
        boolean plain = schedule.cron() == null
                && schedule.keep() > 0
                && schedule.target() == null
                && !schedule.ofCluster()
                && schedule.snapshotsNeeded() == schedule.keep() + 1;
        // Such a node could not read a volume's recovery record, or would keep a schedule that deletes too much.
        views.nodes().stream()
                .filter(node -> !plain && !ClusterViews.hasEngine(node))
                .findFirst()
                .ifPresent(old -> {
                    throw RefusalCode.VERSION_SKEW.exception(
                            old.node() + " runs " + old.description().version()
                                    + ", which knows only a volume's own snapshot schedules with 'every' and 'keep'.",
                            "Upgrade the nodes first.");
                });
        return schedule;
    }

    /** A copy of a schedule that the cluster has ended is about to go, so it does not count. */
    static void refuseIfScheduled(ViewQueries views, TargetName target) {
        Stream.concat(
                        views.cluster().orElseThrow().state().schedules().stream()
                                .filter(schedule -> target.equals(schedule.target()))
                                .map(schedule -> schedule.name().value()),
                        views.volumes().stream()
                                .flatMap(volume -> volume.layout().schedules().stream()
                                        .filter(schedule -> !schedule.ofCluster() && target.equals(schedule.target()))
                                        .map(schedule -> schedule.name() + " --volume " + volume.name())))
                .findFirst()
                .ifPresent(user -> {
                    throw RefusalCode.TARGET_IN_USE.exception(
                            "A schedule takes backups to " + target + ".",
                            "End it first: holdfast schedule delete " + user);
                });
    }
}
