package dev.holdfast.aggregates.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand.AssignJob;
import dev.holdfast.commands.TargetCommand.ReportJob;
import dev.holdfast.commands.TargetCommand.VerifyBackup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.event.TargetEvent.BackupDeleted;
import dev.holdfast.commands.event.TargetEvent.CleanUpRequested;
import dev.holdfast.commands.event.TargetEvent.TargetCleanedUp;
import dev.holdfast.commands.event.TargetEvent.VerifyRequested;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Epoch;
import java.util.List;
import java.util.Optional;

/** The work that a target gives to a node. A backup stays doomed until a clean-up has deleted it, however many that takes. */
final class JobRules {
    private JobRules() {}

    static Reply delete(TargetChange change, BackupDeleteRequested request) {
        return new Reply.Accepted(running(change, OperationKind.DELETE_BACKUP, request.backup())
                .orElseGet(() -> change.start(OperationKind.DELETE_BACKUP, request)));
    }

    static Reply verify(TargetChange change, VerifyBackup command) {
        if (change.state().deletionOf(command.backup().id()).isPresent()) {
            throw RefusalCode.BACKUP_NOT_FOUND.exception(
                    command.backup().id() + " is being deleted.", "Choose another backup.");
        }
        return new Reply.Accepted(running(change, OperationKind.VERIFY_BACKUP, command.backup())
                .orElseGet(() -> change.start(
                        OperationKind.VERIFY_BACKUP, new VerifyRequested(command.backup(), command.name()))));
    }

    static void cleanUp(TargetChange change, VolumeId volume) {
        if (!change.state().isCleaningUp(volume)) {
            change.start(OperationKind.CLEAN_UP, new CleanUpRequested(volume));
        }
    }

    static Reply cancel(TargetChange change, OperationId id) {
        change.state().job(id).ifPresent(job -> {
            if (job.cleansUp()) {
                throw RefusalCode.NOT_CANCELLABLE.exception(
                        "The deletion of a backup cannot be undone once it has started.", "Let it finish.");
            }
            change.emit(id, new CancelRequested(id, change.request().note()));
            change.stop(id, OperationState.COMPENSATED, Reason.Code.CANCELLED, "It was cancelled.");
        });
        return new Reply.Accepted(id);
    }

    static void assign(TargetChange change, AssignJob command) {
        TargetState state = change.state();
        state.job(command.operationId())
                .filter(job ->
                        job.openOrder().map(OrderIssued::orderId).equals(Optional.ofNullable(command.replaces())))
                .filter(job -> state.inTheWayOf(job).isEmpty())
                .ifPresent(job -> {
                    change.cancelOrder(job);
                    change.emit(job.id(), new StepStarted(job.id(), command.step(), Epoch.FIRST));
                    change.emit(
                            job.id(),
                            new OrderIssued(
                                    OrderId.next(change.request().ids()), command.node(), orderFor(change, job)));
                });
    }

    static void answer(TargetChange change, ReportJob report) {
        for (Job job : change.state().jobs()) {
            OrderIssued open = job.order();
            if (open != null
                    && open.orderId().equals(report.orderId())
                    && open.node().id().equals(report.nodeId())) {
                change.emit(job.id(), new OrderAnswered(open.orderId(), report.outcome(), null));
                conclude(change, job, open, report.outcome());
            }
        }
    }

    private static void conclude(TargetChange change, Job job, OrderIssued open, Outcome outcome) {
        if (outcome instanceof Outcome.Failed failed) {
            change.stop(job.id(), OperationState.FAILED, failed.code().reason(), open.node() + ": " + failed.detail());
        } else if (outcome instanceof Outcome.CleanedUp done && open.order() instanceof Order.CleanUpTarget order) {
            change.state().doomed().stream()
                    .filter(doomed -> order.delete().contains(doomed.backup().id()))
                    .forEach(doomed -> change.emit(
                            running(change, OperationKind.DELETE_BACKUP, doomed.backup())
                                    .orElse(job.id()),
                            new BackupDeleted(doomed.backup(), doomed.name())));
            change.emit(job.id(), new TargetCleanedUp(order.volumeId(), done.freedBytes(), done.postponed()));
            change.state().jobs().stream()
                    .filter(each -> each.id().equals(job.id())
                            || (each.cleansUp()
                                    && each.backupId() != null
                                    && order.delete().contains(each.backupId())))
                    .forEach(each -> change.succeed(each.id()));
        } else {
            change.succeed(job.id());
        }
    }

    /** One clean-up deletes all of a volume's backups that are doomed by then. */
    private static Order orderFor(TargetChange change, Job job) {
        VolumeId volume = requireNonNull(job.volumeId());
        if (!job.cleansUp()) {
            return new Order.ReadBackup(volume, Epoch.FIRST, job.id(), change.name(), requireNonNull(job.backupId()));
        }
        List<BackupId> delete = change.state().doomed().stream()
                .map(BackupDeleteRequested::backup)
                .filter(backup -> backup.volumeId().equals(volume))
                .map(BackupRef::id)
                .toList();
        return new Order.CleanUpTarget(volume, Epoch.FIRST, job.id(), change.name(), delete);
    }

    private static Optional<OperationId> running(TargetChange change, OperationKind kind, BackupRef backup) {
        return change.state().jobs().stream()
                .filter(job -> job.kind() == kind && backup.id().equals(job.backupId()))
                .map(Job::id)
                .findAny();
    }
}
