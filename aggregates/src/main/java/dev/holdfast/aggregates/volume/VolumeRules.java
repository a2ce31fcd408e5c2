package dev.holdfast.aggregates.volume;

import dev.holdfast.aggregates.Preconditions;
import dev.holdfast.aggregates.Recorder;
import dev.holdfast.aggregates.Rules;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeCommand;
import dev.holdfast.commands.volume.VolumeCommand.Abandon;
import dev.holdfast.commands.volume.VolumeCommand.AttachVolume;
import dev.holdfast.commands.volume.VolumeCommand.CancelOperation;
import dev.holdfast.commands.volume.VolumeCommand.Conditional;
import dev.holdfast.commands.volume.VolumeCommand.CreateVolume;
import dev.holdfast.commands.volume.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.volume.VolumeCommand.DetachVolume;
import dev.holdfast.commands.volume.VolumeCommand.DropAbsentReplicas;
import dev.holdfast.commands.volume.VolumeCommand.FinishOperation;
import dev.holdfast.commands.volume.VolumeCommand.GiveUp;
import dev.holdfast.commands.volume.VolumeCommand.LeaveNode;
import dev.holdfast.commands.volume.VolumeCommand.Reconcile;
import dev.holdfast.commands.volume.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.volume.VolumeCommand.ReleaseAbsentHost;
import dev.holdfast.commands.volume.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.volume.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.volume.VolumeCommand.ReportFinding;
import dev.holdfast.commands.volume.VolumeCommand.ReportResult;
import dev.holdfast.commands.volume.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.volume.VolumeCommand.StartMove;
import dev.holdfast.commands.volume.VolumeCommand.StartRebuild;
import dev.holdfast.commands.volume.VolumeCommand.StartRejoin;
import dev.holdfast.commands.volume.VolumeCommand.StartResync;
import dev.holdfast.commands.volume.VolumeCommand.TakeStep;
import dev.holdfast.commands.volume.VolumeCommand.TrimReplica;
import dev.holdfast.commands.volume.VolumeCommand.UpdateVolume;

/** Routes each command to the rules of its subject, then draws the conclusions that hold whatever the command was. */
public final class VolumeRules implements Rules<Volume, VolumeCommand> {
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
                    ? Creating.create(new Change(volume, create.name(), recorder), create)
                    : Creating.repeat(volume, create.spec(), create.from());
        }
        if (command instanceof VolumeCommand.AdoptVolume adopt) {
            Change change = new Change(volume, adopt.adoption().volume().name(), recorder);
            Reply reply = Recovering.adopt(change, adopt.adoption());
            settle(change);
            return reply;
        }
        boolean gone = volume.is(Lifecycle.Stage.DELETED)
                && command instanceof Conditional
                && !(command instanceof DeleteVolume
                        || command instanceof CancelOperation
                        || command instanceof VolumeCommand.ReportTransfer);
        if (gone || volume.lifecycle() instanceof Lifecycle.Absent) {
            throw RefusalCode.VOLUME_NOT_FOUND
                    .because(
                            "There is no volume " + command.volumeId() + ".",
                            "List the volumes with 'holdfast volume list'.")
                    .exception();
        }
        Change change = new Change(volume, volume.name(), recorder);
        Reply reply =
                command instanceof Conditional request ? fromUser(change, request) : fromHoldfast(change, command);
        settle(change);
        return reply;
    }

    private static Reply fromUser(Change change, Conditional command) {
        Preconditions.check(command.precondition(), change.volume().revision());
        if (command instanceof RepeatCreate repeat) {
            return Creating.repeat(change.volume(), repeat.spec(), repeat.from());
        } else if (command instanceof VolumeCommand.OnLayout onLayout) {
            return Reshaping.handle(change, onLayout);
        } else if (command instanceof DeleteVolume) {
            return Deleting.delete(change);
        } else if (command instanceof DetachVolume detach) {
            return Detaching.detach(change, detach);
        } else if (command instanceof CancelOperation cancel) {
            return Abandonment.cancel(change, cancel.operationId());
        } else if (command instanceof SalvageVolume salvage) {
            return Salvaging.salvage(change, salvage);
        } else if (command instanceof UpdateVolume update) {
            return Creating.update(change, update);
        } else if (command instanceof AttachVolume attach) {
            return Attaching.attach(change, attach);
        }
        return Deleting.removeReplica(change, ((RemoveReplica) command).replicaId());
    }

    private static Reply fromHoldfast(Change change, VolumeCommand command) {
        if (command instanceof StartRebuild rebuild) {
            return Rebuilding.start(change, rebuild.target(), rebuild.engineNode(), false);
        } else if (command instanceof StartMove move) {
            return Rebuilding.start(change, move.target(), move.engineNode(), true);
        } else if (command instanceof StartResync resync) {
            return Resyncing.start(change, resync);
        } else if (command instanceof StartRejoin rejoin) {
            return Rejoining.start(change, rejoin);
        } else if (command instanceof TrimReplica trim) {
            return Deleting.trim(change, trim.replicaId());
        } else if (command instanceof Reconcile reconcile) {
            return Reconciling.start(change, reconcile);
        } else if (command instanceof DropAbsentReplicas drop) {
            Failures.dropAbsent(change, drop.replicaIds());
        } else if (command instanceof ReleaseAbsentHost release) {
            Repairing.hostAbsent(change, release.nodeId());
        } else if (command instanceof VolumeCommand.GiveUpOnNode giveUp) {
            Abandonment.giveUpOn(change, giveUp.node());
        } else if (command instanceof VolumeCommand.BetweenVolumes word) {
            Filling.handle(change, word);
        } else if (command instanceof LeaveNode leave) {
            Departing.leave(change, leave);
        } else if (command instanceof RefreshEngine refresh) {
            Reconfiguring.refresh(change, refresh);
        } else if (command instanceof TakeStep step) {
            Stepping.take(change, step);
        } else if (command instanceof GiveUp giveUp) {
            Stepping.giveUp(change, giveUp);
        } else if (command instanceof Abandon abandon) {
            Abandonment.refused(change, abandon);
        } else if (command instanceof FinishOperation finish) {
            Stepping.finish(change, finish);
        } else if (command instanceof ReportResult result) {
            Stepping.answer(change, result);
        } else {
            Failures.found(change, (ReportFinding) command);
        }
        return new Reply.Noted();
    }

    private static void settle(Change change) {
        do {
            Resyncing.keepSource(change);
            if (change.volume().is(Attachment.Phase.REPAIRING)
                    && change.volume().operations().activeRepair().isEmpty()) {
                Repairing.releaseHost(change, change.overtaken());
            }
            Reshaping.settle(change);
            Stepping.resume(change);
        } while (Stepping.finishOne(change));
        Volume volume = change.volume();
        if (volume.is(Lifecycle.Stage.READY) && healthOf(volume) != volume.health()) {
            change.emit(new HealthChanged(volume.health(), healthOf(volume)));
        }
    }

    private static Health healthOf(Volume volume) {
        if (volume.replicas().faulted()) {
            return Health.FAULTED;
        }
        boolean alike = volume.replicas().having(Replica.Standing.DIVERGED).isEmpty();
        return alike && !volume.isShortOfReplicas() ? Health.HEALTHY : Health.DEGRADED;
    }
}
