package dev.holdfast.aggregates.backup;

import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.TargetCommand.AssignJob;
import dev.holdfast.commands.TargetCommand.CancelJob;
import dev.holdfast.commands.TargetCommand.DeleteBackup;
import dev.holdfast.commands.TargetCommand.DiscardBackup;
import dev.holdfast.commands.TargetCommand.RemoveTarget;
import dev.holdfast.commands.TargetCommand.ReportJob;
import dev.holdfast.commands.TargetCommand.SetTarget;
import dev.holdfast.commands.TargetCommand.StartCleanUp;
import dev.holdfast.commands.TargetCommand.VerifyBackup;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.event.TargetEvent.TargetRemoved;
import dev.holdfast.commands.event.TargetEvent.TargetSet;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.TargetName;
import java.util.List;

/**
 * A backup target's rules. That a clean-up spares what a running backup or restore needs is not decided here but on the target itself,
 * since no aggregate knows what another cluster does.
 */
public final class TargetRules implements Rules<TargetState, TargetCommand> {
    public static RefusedException notFound(TargetName name) {
        return RefusalCode.TARGET_NOT_FOUND.exception(
                "There is no backup target " + name + ".", "List them with 'holdfast backup-target list'.");
    }

    @Override
    public TargetState initial() {
        return TargetState.ABSENT;
    }

    @Override
    public TargetState evolve(TargetState state, Recorded recorded) {
        return state.on(recorded);
    }

    @Override
    public Reply handle(TargetState state, TargetCommand command, Recorder recorder) {
        TargetChange change = new TargetChange(command.target(), state, recorder);
        if (command instanceof SetTarget set) {
            return set(change, set);
        } else if (state.setting() == null) {
            throw notFound(command.target());
        } else if (command instanceof RemoveTarget remove) {
            return remove(change, remove.force());
        } else if (command instanceof DeleteBackup delete) {
            return JobRules.delete(change, new BackupDeleteRequested(delete.backup(), delete.name(), true));
        } else if (command instanceof DiscardBackup discard) {
            return JobRules.delete(change, new BackupDeleteRequested(discard.backup(), discard.name(), false));
        } else if (command instanceof VerifyBackup verify) {
            return JobRules.verify(change, verify);
        } else if (command instanceof CancelJob cancel) {
            return JobRules.cancel(change, cancel.operationId());
        } else if (command instanceof StartCleanUp cleanUp) {
            JobRules.cleanUp(change, cleanUp.volumeId());
        } else if (command instanceof AssignJob assign) {
            JobRules.assign(change, assign);
        } else {
            JobRules.answer(change, (ReportJob) command);
        }
        return new Reply.Noted();
    }

    /** Volumes and schedules know a target by its name, so the name never passes to another store. */
    private static Reply set(TargetChange change, SetTarget command) {
        TargetSet old = change.state().setting();
        if (old != null && !old.storeId().equals(command.storeId())) {
            throw otherStore(old);
        }
        OperationId id = change.start(
                OperationKind.SET_TARGET, new TargetSet(command.target(), command.address(), command.storeId()));
        change.succeed(id);
        return new Reply.Accepted(id);
    }

    public static RefusedException otherStore(TargetSet old) {
        return RefusalCode.NAME_TAKEN.exception(
                "The backup target " + old.name() + " is the one that was at "
                        + old.address().url() + ", and what is at the given address is not that one.",
                "Choose another name, or remove " + old.name() + " first.");
    }

    public static RefusedException owesCleanUp(TargetName name) {
        return RefusalCode.TARGET_IN_USE.exception(
                "The backup target " + name + " has yet to be cleaned up after a backup that was deleted or given up.",
                "Wait for that. If the target is gone for good, force its removal.");
    }

    private static Reply remove(TargetChange change, boolean force) {
        if (!force && change.state().owesCleanUp()) {
            throw owesCleanUp(change.name());
        }
        List<Job> running = change.state().jobs();
        OperationId id = change.start(OperationKind.REMOVE_TARGET, new TargetRemoved(change.name()));
        running.forEach(job ->
                change.stop(job.id(), OperationState.COMPENSATED, Reason.Code.OVERTAKEN, "The target was removed."));
        change.succeed(id);
        return new Reply.Accepted(id);
    }
}
