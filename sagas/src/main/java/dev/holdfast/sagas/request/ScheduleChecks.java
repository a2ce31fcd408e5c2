package dev.holdfast.sagas.request;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Version;
import dev.holdfast.projections.ViewQueries;

/** What the views have to say against a schedule, of a volume or of the cluster. */
public final class ScheduleChecks {
    private ScheduleChecks() {}

    public static Schedule checked(ViewQueries views, Schedule schedule) {
        boolean plain = schedule.cron() == null
                && schedule.keep() > 0
                && schedule.target() == null
                && !schedule.ofCluster()
                && schedule.snapshotsNeeded() == schedule.keep() + 1;
        // Such a node could not read a volume's recovery record, or would keep a schedule that deletes too much.
        views.nodes().stream()
                .filter(node -> !plain
                        && Version.of(node.description().version())
                                .filter(version -> version.compareTo(Upgrade.FIRST_WITH_ENGINE) < 0)
                                .isPresent())
                .findFirst()
                .ifPresent(old -> {
                    throw RefusalCode.VERSION_SKEW.exception(
                            old.node() + " runs " + old.description().version()
                                    + ", which knows only a volume's own snapshot schedules with 'every' and 'keep'.",
                            "Upgrade the nodes first.");
                });
        return schedule;
    }
}
