package dev.holdfast.projections.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.backup.Job;
import dev.holdfast.aggregates.backup.TargetState;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.event.TargetEvent.BackupDeleted;
import dev.holdfast.commands.event.TargetEvent.TargetCleanedUp;
import dev.holdfast.commands.event.TargetEvent.TargetSet;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A backup target.
 *
 * @param setAt when its address and credentials were last given
 * @param untidy the volumes whose last clean-up has failed, or has left something
 * @param lastDeletionAt the position at which a deletion was last asked for or done, or else at which the target was added
 */
public record TargetView(
        TargetName name, Instant addedAt, Instant setAt, TargetState state, List<Untidy> untidy, long lastDeletionAt) {
    /** {@code at} is when the last of {@code attempts} in a row ended. */
    public record Untidy(VolumeId volumeId, int attempts, Instant at) {}

    public static TargetView fold(@Nullable TargetView view, Logged logged) {
        TargetState before = view == null ? TargetState.ABSENT : view.state();
        return new TargetView(
                TargetCommand.targetOf(logged.aggregateId()),
                view == null || !view.exists() ? logged.time() : view.addedAt(),
                view == null || logged.event() instanceof TargetSet ? logged.time() : view.setAt(),
                before.on(logged.recorded()),
                view == null || !view.exists() ? List.of() : view.untidyAfter(logged),
                view == null
                                || !view.exists()
                                || logged.event() instanceof BackupDeleteRequested
                                || logged.event() instanceof BackupDeleted
                        ? logged.position()
                        : view.lastDeletionAt());
    }

    public boolean exists() {
        return state.setting() != null;
    }

    public boolean owesCleanUp() {
        return state.owesCleanUp() || !untidy.isEmpty();
    }

    /** Whether the volume has given a backup up, and its saga has yet to have that cleaned up. */
    public boolean hasYetToHearFrom(VolumeView volume) {
        return volume.backups()
                .failureOn(name)
                .filter(failure -> failure.leftDataAt() > lastDeletionAt)
                .isPresent();
    }

    public TargetSet setting() {
        return requireNonNull(state.setting());
    }

    private List<Untidy> untidyAfter(Logged logged) {
        if (logged.event() instanceof TargetCleanedUp done) {
            return with(done.volumeId(), done.postponed(), logged.time());
        }
        return logged.event() instanceof OperationEnded ended && ended.state() == OperationState.FAILED
                ? state.job(ended.operationId())
                        .filter(Job::cleansUp)
                        .map(job -> with(requireNonNull(job.volumeId()), true, logged.time()))
                        .orElse(untidy)
                : untidy;
    }

    private List<Untidy> with(VolumeId volume, boolean again, Instant time) {
        int attempts = untidy.stream()
                .filter(each -> each.volumeId().equals(volume))
                .mapToInt(Untidy::attempts)
                .sum();
        return Stream.concat(
                        untidy.stream().filter(each -> !each.volumeId().equals(volume)),
                        again ? Stream.of(new Untidy(volume, attempts + 1, time)) : Stream.empty())
                .toList();
    }
}
