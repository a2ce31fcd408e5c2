package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.ClusterEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.snapshot.Schedule;
import java.util.Optional;
import java.util.stream.Collectors;

/** The words for expansions, snapshots and transfers. */
final class LayoutPhrases {
    private LayoutPhrases() {}

    /** What the request set out to do, to follow "asked to". */
    static Optional<String> aim(Event request, String subject) {
        if (request instanceof ExpansionEvent.ExpansionRequested expand) {
            return Optional.of("expand " + subject + " to " + expand.sizeBytes());
        } else if (request instanceof ExpansionEvent.ExpansionWithdrawn) {
            return Optional.of("withdraw the expansion of " + subject);
        } else if (request instanceof SnapshotEvent.SnapshotRequested snapshot) {
            return Optional.of(
                    "take " + (snapshot.temporary() ? "a temporary snapshot" : "the snapshot " + snapshot.name())
                            + " of " + subject);
        } else if (request instanceof SnapshotEvent.SnapshotDeleteRequested snapshot) {
            return Optional.of("delete the snapshot " + snapshot.name() + " of " + subject);
        } else if (request instanceof SnapshotEvent.RevertRequested revert) {
            return Optional.of("revert " + subject + " to its snapshot " + revert.name());
        } else if (request instanceof SnapshotEvent.ScheduleSet set) {
            return Optional.of("give " + subject + " the schedule " + describe(set.schedule()));
        } else if (request instanceof ClusterEvent.ClusterScheduleSet set) {
            return Optional.of("give the volumes that match " + set.schedule().selector() + " the schedule "
                    + describe(set.schedule()));
        } else if (request instanceof ClusterEvent.ClusterScheduleRemoved removed) {
            return Optional.of("end the schedule " + removed.name() + " of the cluster");
        } else if (request instanceof SnapshotEvent.ScheduleRemoved removed) {
            return Optional.of("end the schedule " + removed.name() + " of " + subject);
        } else if (request instanceof TransferEvent.ReadRequested read) {
            return Optional.of(
                    read.cloneId() == null
                            ? "export the snapshot " + read.name() + " of " + subject
                            : "copy the snapshot " + read.name() + " of " + subject + " into " + read.cloneId());
        }
        return Optional.empty();
    }

    /** What happened, as a clause. */
    static Optional<String> clause(Event event, String subject) {
        if (event instanceof ExpansionEvent.VolumeExpanded expanded) {
            return Optional.of(subject + " grew from " + expanded.fromBytes() + " to " + expanded.sizeBytes());
        } else if (event instanceof SnapshotEvent.VolumeReverted reverted) {
            return Optional.of(subject + " went back to its snapshot " + reverted.name());
        } else if (event instanceof TransferEvent.TransferServed served) {
            return Optional.of("a snapshot of " + subject + " was served with " + served.sizeBytes());
        } else if (event instanceof SnapshotEvent.SnapshotTaken taken) {
            return Optional.of("the snapshot " + taken.name() + " of " + subject + " was taken");
        } else if (event instanceof SnapshotEvent.SnapshotDeleted deleted) {
            return Optional.of("the snapshot " + deleted.name() + " of " + subject + " was deleted");
        } else if (event instanceof SnapshotEvent.ScheduleRefused refused) {
            return Optional.of("the schedule " + refused.name() + " of " + subject + " was refused a snapshot");
        } else if (event instanceof SnapshotEvent.SchedulesAssigned assigned) {
            return Optional.of(subject + " was to follow "
                    + (assigned.schedules().isEmpty()
                            ? "none"
                            : Phrases.list(assigned.schedules().stream()
                                    .map(Schedule::name)
                                    .toList()))
                    + " of the cluster's schedules"
                    + assigned.skipped().stream()
                            .map(skipped -> ", and could not follow "
                                    + skipped.schedule().name() + Phrases.aside(skipped.detail()))
                            .collect(Collectors.joining()));
        } else if (event instanceof TransferEvent.TransferFinished) {
            return Optional.of("the transfer of " + subject + " ended");
        }
        return aim(event, subject).map(aim -> "Holdfast was to " + aim);
    }

    private static String describe(Schedule schedule) {
        return schedule.name() + " (" + schedule.describeTimes(schedule.everySeconds() + " s") + ", keeping "
                + schedule.describeKept() + (schedule.target() == null ? "" : " on the target " + schedule.target())
                + ")";
    }
}
