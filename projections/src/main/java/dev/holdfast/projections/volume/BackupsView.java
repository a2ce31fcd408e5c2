package dev.holdfast.projections.volume;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.event.BackupEvent.BackupAbandoned;
import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.event.BackupEvent.BackupForgotten;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.BackupEvent.FollowRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.TargetName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How a volume's backups are going, and how it follows another's if it is a standby.
 *
 * @param last the latest backup on each target, unless that is known to be gone
 * @param failures for each target whose latest backup was abandoned
 * @param following the running operations that follow a backup
 */
public record BackupsView(
        List<Running> running,
        List<BackupCompleted> last,
        List<Failure> failures,
        List<Following> following,
        @Nullable Setback followSetback) {
    static final BackupsView NONE = new BackupsView(List.of(), List.of(), List.of(), List.of(), null);

    public record Running(OperationId operationId, BackupRequested request) {}

    public record Following(OperationId operationId, RestorePoint point) {}

    /** @param leftDataAt the position of the last of these failures that may have left something on the target, or 0 */
    public record Failure(BackupRequested request, Setback setback, long leftDataAt) {}

    /** The last of {@code count} attempts in a row that came to nothing. */
    public record Setback(int count, Instant at, String detail) {
        static Setback after(@Nullable Setback earlier, Instant time, Reason reason) {
            return new Setback(earlier == null ? 1 : earlier.count() + 1, time, reason.detail());
        }
    }

    public Optional<BackupCompleted> lastOn(TargetName target) {
        return last.stream().filter(each -> each.target().equals(target)).findAny();
    }

    public Optional<Failure> failureOn(TargetName target) {
        return failures.stream()
                .filter(each -> each.request().target().equals(target))
                .findAny();
    }

    /** The target may list such a backup until it has been cleaned up. */
    public boolean hasAbandoned(BackupId backup) {
        return failures.stream().anyMatch(each -> each.request().backupId().equals(backup));
    }

    BackupsView on(Logged logged) {
        Event event = logged.event();
        OperationId operation = logged.recorded().origin().operationId();
        if (event instanceof BackupRequested request) {
            return new BackupsView(
                    Immutables.plus(running, new Running(requireNonNull(operation), request)),
                    last,
                    failures,
                    following,
                    followSetback);
        } else if (event instanceof BackupCompleted done) {
            return new BackupsView(
                    running,
                    Immutables.plus(lastBut(done.target()), done),
                    failuresBut(done.target()),
                    following,
                    followSetback);
        } else if (event instanceof BackupForgotten forgotten) {
            return new BackupsView(running, lastBut(forgotten.target()), failures, following, followSetback);
        } else if (event instanceof BackupAbandoned abandoned) {
            return new BackupsView(running, last, failuresAfter(abandoned, logged), following, followSetback);
        } else if (event instanceof FollowRequested request) {
            return new BackupsView(
                    running,
                    last,
                    failures,
                    Immutables.plus(following, new Following(requireNonNull(operation), request.point())),
                    followSetback);
        }
        return event instanceof OperationEnded ended
                        && (ended.kind() == OperationKind.BACKUP || ended.kind() == OperationKind.FOLLOW)
                ? ended(ended, logged.time())
                : this;
    }

    private BackupsView ended(OperationEnded ended, Instant time) {
        Setback setback = followSetback;
        if (ended.kind() == OperationKind.FOLLOW) {
            setback = ended.reason() == null ? null : Setback.after(followSetback, time, ended.reason());
        }
        return new BackupsView(
                but(running, each -> each.operationId().equals(ended.operationId())),
                last,
                failures,
                but(following, each -> each.operationId().equals(ended.operationId())),
                setback);
    }

    private List<Failure> failuresAfter(BackupAbandoned abandoned, Logged logged) {
        Optional<Failure> earlier = failureOn(abandoned.target());
        long leftDataAt = abandoned.begun()
                ? logged.position()
                : earlier.map(Failure::leftDataAt).orElse(0L);
        Setback setback = Setback.after(earlier.map(Failure::setback).orElse(null), logged.time(), abandoned.reason());
        return running.stream()
                .filter(each -> each.request().backupId().equals(abandoned.backupId()))
                .map(each -> Immutables.plus(
                        failuresBut(abandoned.target()), new Failure(each.request(), setback, leftDataAt)))
                .findAny()
                .orElse(failures);
    }

    private List<BackupCompleted> lastBut(TargetName target) {
        return but(last, each -> each.target().equals(target));
    }

    private List<Failure> failuresBut(TargetName target) {
        return but(failures, each -> each.request().target().equals(target));
    }

    private static <T> List<T> but(List<T> all, Predicate<T> dropped) {
        return all.stream().filter(dropped.negate()).toList();
    }
}
