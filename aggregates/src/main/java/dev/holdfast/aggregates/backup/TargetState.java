package dev.holdfast.aggregates.backup;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.event.TargetEvent.BackupDeleted;
import dev.holdfast.commands.event.TargetEvent.TargetRemoved;
import dev.holdfast.commands.event.TargetEvent.TargetSet;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A backup target's state. The backups themselves are not in it, because other clusters add and delete them too.
 *
 * @param setting absent before the target is added, and after it is removed
 * @param doomed the backups that are yet to be deleted
 */
public record TargetState(@Nullable TargetSet setting, List<BackupDeleteRequested> doomed, List<Job> jobs) {
    public static final TargetState ABSENT = new TargetState(null, List.of(), List.of());

    public TargetState on(Recorded recorded) {
        Event event = recorded.event();
        if (event instanceof TargetRemoved) {
            return new TargetState(null, List.of(), jobs);
        }
        return new TargetState(event instanceof TargetSet set ? set : setting, doomedAfter(event), jobsAfter(recorded));
    }

    public Optional<Job> job(OperationId id) {
        return jobs.stream().filter(job -> job.id().equals(id)).findAny();
    }

    public Optional<BackupDeleteRequested> deletionOf(BackupId backup) {
        return doomed.stream().filter(each -> each.backup().id().equals(backup)).findAny();
    }

    /** The clean-ups of one volume's backups take turns, since each would do the other's work again. */
    public Optional<Job> inTheWayOf(Job job) {
        return jobs.stream()
                .filter(other ->
                        job.cleansUp() && other.cleansUp() && !other.id().equals(job.id()))
                .filter(other -> other.order() != null && Objects.equals(other.volumeId(), job.volumeId()))
                .findAny();
    }

    public boolean owesCleanUp() {
        return !doomed.isEmpty() || jobs.stream().anyMatch(Job::cleansUp);
    }

    public boolean isCleaningUp(VolumeId volume) {
        return jobs.stream().anyMatch(job -> job.cleansUp() && volume.equals(job.volumeId()));
    }

    private List<BackupDeleteRequested> doomedAfter(Event event) {
        if (event instanceof BackupDeleteRequested delete
                && deletionOf(delete.backup().id()).isEmpty()) {
            return Immutables.plus(doomed, delete);
        }
        return event instanceof BackupDeleted deleted
                ? doomed.stream()
                        .filter(each -> !each.backup().equals(deleted.backup()))
                        .toList()
                : doomed;
    }

    private List<Job> jobsAfter(Recorded recorded) {
        if (recorded.event() instanceof OperationStarted started) {
            return Immutables.plus(
                    jobs, new Job(started.operationId(), started.kind(), null, null, null, null, recorded.origin()));
        } else if (recorded.event() instanceof OperationEnded ended) {
            return jobs.stream()
                    .filter(job -> !job.id().equals(ended.operationId()))
                    .toList();
        }
        return jobs.stream()
                .map(job -> job.id().equals(recorded.origin().operationId()) ? job.on(recorded) : job)
                .toList();
    }
}
