package dev.holdfast.aggregates.volume;

import dev.holdfast.aggregates.decision.Preconditions;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.aggregates.volume.attachment.AttachRules;
import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.attachment.RepairEngineRules;
import dev.holdfast.aggregates.volume.backup.BackupRules;
import dev.holdfast.aggregates.volume.backup.StandbyRules;
import dev.holdfast.aggregates.volume.backup.UploadStep;
import dev.holdfast.aggregates.volume.lifecycle.AdoptionRules;
import dev.holdfast.aggregates.volume.lifecycle.CreateRules;
import dev.holdfast.aggregates.volume.lifecycle.DeleteRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Rulebook;
import dev.holdfast.aggregates.volume.operation.StepProgress;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.RebuildRules;
import dev.holdfast.aggregates.volume.repair.ReconcileRules;
import dev.holdfast.aggregates.volume.repair.RejoinRules;
import dev.holdfast.aggregates.volume.repair.ReplicaRemovalRules;
import dev.holdfast.aggregates.volume.repair.ResyncRules;
import dev.holdfast.aggregates.volume.repair.SalvageRules;
import dev.holdfast.aggregates.volume.repair.ScrubRules;
import dev.holdfast.aggregates.volume.snapshot.ExpandRules;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.RevertRules;
import dev.holdfast.aggregates.volume.snapshot.ScheduleRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotDeleteRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.snapshot.SpaceRules;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.transfer.ExportRules;
import dev.holdfast.aggregates.volume.transfer.ImportRules;
import dev.holdfast.aggregates.volume.transfer.LeaseRules;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.Abandon;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.CancelOperation;
import dev.holdfast.commands.VolumeCommand.Conditional;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.DeleteSnapshot;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.VolumeCommand.DropAbsentReplicas;
import dev.holdfast.commands.VolumeCommand.ExpandVolume;
import dev.holdfast.commands.VolumeCommand.FinishOperation;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.VolumeCommand.ReadSnapshot;
import dev.holdfast.commands.VolumeCommand.Reconcile;
import dev.holdfast.commands.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.VolumeCommand.ReleaseAbsentHost;
import dev.holdfast.commands.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.VolumeCommand.RemoveSchedule;
import dev.holdfast.commands.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.ReportTransfer;
import dev.holdfast.commands.VolumeCommand.RevertVolume;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.VolumeCommand.SetSchedule;
import dev.holdfast.commands.VolumeCommand.StartMove;
import dev.holdfast.commands.VolumeCommand.StartRebuild;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.VolumeCommand.StartResync;
import dev.holdfast.commands.VolumeCommand.TakeSnapshot;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.VolumeCommand.TrimReplica;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.volume.Health;
import java.util.List;

/** Routes each command to the rules of its subject, then draws the conclusions that hold whatever the command was. */
public final class VolumeRules implements Rules<Volume, VolumeCommand> {
    private static final Rulebook RULEBOOK = new VolumeRulebook();

    @Override
    public Volume initial() {
        return Volume.ABSENT;
    }

    @Override
    public Volume evolve(Volume volume, Recorded recorded) {
        return volume.on(recorded);
    }

    @Override
    public Reply handle(Volume volume, VolumeCommand command, Recorder recorder) {
        if (command instanceof CreateVolume create) {
            return volume.lifecycle() instanceof Lifecycle.Absent
                    ? CreateRules.create(new VolumeChange(volume, create.name(), recorder, RULEBOOK), create)
                    : CreateRules.repeat(volume, create.spec(), create.from());
        }
        if (command instanceof VolumeCommand.AdoptVolume adopt) {
            VolumeChange change =
                    new VolumeChange(volume, adopt.adoption().volume().name(), recorder, RULEBOOK);
            Reply reply = AdoptionRules.adopt(change, adopt.adoption());
            settle(change);
            return reply;
        }
        boolean gone = volume.is(Lifecycle.Stage.DELETED)
                && command instanceof Conditional
                && !(command instanceof DeleteVolume
                        || command instanceof CancelOperation
                        || command instanceof VolumeCommand.ReportTransfer);
        if (gone || volume.lifecycle() instanceof Lifecycle.Absent) {
            throw RefusalCode.VOLUME_NOT_FOUND.exception(
                    "There is no volume " + command.volumeId() + ".", "List the volumes with 'holdfast volume list'.");
        }
        VolumeChange change = new VolumeChange(volume, volume.name(), recorder, RULEBOOK);
        Reply reply =
                command instanceof Conditional request ? fromUser(change, request) : fromHoldfast(change, command);
        settle(change);
        return reply;
    }

    private static Reply fromUser(VolumeChange change, Conditional command) {
        Preconditions.check(command.precondition(), change.volume().revision());
        if (command instanceof RepeatCreate repeat) {
            return CreateRules.repeat(change.volume(), repeat.spec(), repeat.from());
        } else if (command instanceof VolumeCommand.OnLayout onLayout) {
            return onLayout(change, onLayout);
        } else if (command instanceof VolumeCommand.WithoutReplicas without) {
            return onLayoutWithout(change, without);
        } else if (command instanceof DeleteVolume) {
            return DeleteRules.delete(change);
        } else if (command instanceof DetachVolume detach) {
            return DetachRules.detach(change, detach);
        } else if (command instanceof CancelOperation cancel) {
            return Abandonment.cancel(change, cancel.operationId());
        } else if (command instanceof SalvageVolume salvage) {
            return SalvageRules.salvage(change, salvage);
        } else if (command instanceof VolumeCommand.ScrubVolume scrub) {
            return ScrubRules.scrub(change, scrub);
        } else if (command instanceof UpdateVolume update) {
            return CreateRules.update(change, update);
        } else if (command instanceof AttachVolume attach) {
            return AttachRules.attach(change, attach);
        }
        return ReplicaRemovalRules.request(change, ((RemoveReplica) command).replicaId());
    }

    private static Reply fromHoldfast(VolumeChange change, VolumeCommand command) {
        if (command instanceof StartRebuild rebuild) {
            return RebuildRules.start(change, rebuild.target(), rebuild.engineNode(), false);
        } else if (command instanceof StartMove move) {
            return RebuildRules.start(change, move.target(), move.engineNode(), true);
        } else if (command instanceof StartResync resync) {
            return ResyncRules.start(change, resync);
        } else if (command instanceof StartRejoin rejoin) {
            return RejoinRules.start(change, rejoin);
        } else if (command instanceof VolumeCommand.StartScrub scrub) {
            return ScrubRules.start(change, scrub);
        } else if (command instanceof TrimReplica trim) {
            return ReplicaRemovalRules.trim(change, trim);
        } else if (command instanceof Reconcile reconcile) {
            return ReconcileRules.start(change, reconcile);
        } else if (command instanceof DropAbsentReplicas drop) {
            FailureRules.dropAbsent(change, drop.replicaIds());
        } else if (command instanceof VolumeCommand.GoOnWithout without) {
            FailureRules.goOnWithout(change, without.absent());
        } else if (command instanceof ReleaseAbsentHost release) {
            RepairEngineRules.hostAbsent(change, release.nodeId());
        } else if (command instanceof VolumeCommand.GiveUpOnNode giveUp) {
            Abandonment.giveUpOn(change, giveUp.node());
        } else if (command instanceof VolumeCommand.AssignSchedules assign) {
            ScheduleRules.assign(change, assign.ofCluster());
        } else if (command instanceof VolumeCommand.BetweenVolumes word) {
            ImportRules.handle(change, word);
        } else if (command instanceof VolumeCommand.ForgetBackup forget) {
            BackupRules.forget(change, forget);
        } else if (command instanceof LeaveNode leave) {
            NodeRemovalRules.leave(change, leave);
        } else if (command instanceof RefreshEngine refresh) {
            ReconfigureRules.refresh(change, refresh);
        } else if (command instanceof TakeStep step) {
            StepProgress.take(change, step);
        } else if (command instanceof GiveUp giveUp) {
            StepProgress.giveUp(change, giveUp);
        } else if (command instanceof Abandon abandon) {
            Abandonment.refused(change, abandon);
        } else if (command instanceof FinishOperation finish) {
            StepProgress.finish(change, finish);
        } else if (command instanceof VolumeCommand.ReportSnapshotUsage usage) {
            SpaceRules.measured(change, usage);
        } else if (command instanceof ReportResult result) {
            AnswerRules.answer(change, result);
        } else {
            FailureRules.found(change, (ReportFinding) command);
        }
        return new Reply.Noted();
    }

    private static void settle(VolumeChange change) {
        do {
            ResyncRules.keepSource(change);
            ScrubRules.settle(change);
            if (change.volume().is(Attachment.Phase.REPAIRING)
                    && change.volume().operations().activeRepair().isEmpty()
                    && !ScrubRules.needsEngine(change.volume())) {
                RepairEngineRules.releaseHost(change, change.overtaken());
            }
            LayoutRules.settle(change);
            ExportRules.dropUnreadable(change);
            UploadStep.settle(change);
            StepProgress.resume(change);
        } while (StepProgress.finishOne(change));
        SpaceRules.settle(change);
        Volume volume = change.volume();
        if (volume.is(Lifecycle.Stage.READY) && healthOf(volume) != volume.health()) {
            change.emit(new HealthChanged(volume.health(), healthOf(volume)));
        }
    }

    private static Health healthOf(Volume volume) {
        if (volume.replicas().faulted()) {
            return Health.FAULTED;
        }
        boolean alike = volume.replicas().having(Replica.Standing.DIVERGED).isEmpty()
                && !volume.scrubbing().isDisputed()
                && !volume.scrubbing().suspected();
        boolean held = volume.attachment().filter(Attachment::held).isPresent();
        return alike && !held && !volume.isShortOfReplicas() ? Health.HEALTHY : Health.DEGRADED;
    }

    /** A request that is refused, or has nothing to do, drops no replica. */
    private static Reply onLayoutWithout(VolumeChange change, VolumeCommand.WithoutReplicas command) {
        Volume before = change.volume();
        Reply reply = onLayout(change, command.command());
        boolean started = reply instanceof Reply.Accepted accepted
                && before.operations().find(accepted.operationId()).isEmpty()
                && change.active(accepted.operationId()).isPresent();
        if (started) {
            FailureRules.goOnWithout(change, command.absent());
        }
        return reply;
    }

    private static Reply onLayout(VolumeChange change, VolumeCommand.OnLayout command) {
        if (command instanceof ExpandVolume expand) {
            return ExpandRules.expand(change, expand.size());
        } else if (command instanceof TakeSnapshot take) {
            return SnapshotRules.take(change, take);
        } else if (command instanceof DeleteSnapshot delete) {
            return SnapshotDeleteRules.delete(change, delete.snapshotId());
        } else if (command instanceof RevertVolume revert) {
            return RevertRules.revert(change, revert.snapshotId());
        } else if (command instanceof SetSchedule set) {
            return ScheduleRules.set(change, set.schedule());
        } else if (command instanceof RemoveSchedule remove) {
            return ScheduleRules.remove(change, remove.name());
        } else if (command instanceof ReadSnapshot read) {
            return ExportRules.read(change, read);
        } else if (command instanceof VolumeCommand.TakeBackup backup) {
            return BackupRules.take(change, backup);
        } else if (command instanceof VolumeCommand.RepeatBackup) {
            return change.atOnce(OperationKind.BACKUP, List.of());
        } else if (command instanceof VolumeCommand.FollowBackup follow) {
            return StandbyRules.follow(change, follow.point());
        } else if (command instanceof VolumeCommand.PromoteStandby promote) {
            return StandbyRules.promote(change, promote);
        }
        return LeaseRules.report(change, (ReportTransfer) command);
    }
}
