package dev.holdfast.aggregates.volume;

import dev.holdfast.aggregates.volume.attachment.AttachRules;
import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.backup.BackupRules;
import dev.holdfast.aggregates.volume.backup.RestoreStep;
import dev.holdfast.aggregates.volume.backup.StandbyRules;
import dev.holdfast.aggregates.volume.backup.UploadStep;
import dev.holdfast.aggregates.volume.lifecycle.CreateRules;
import dev.holdfast.aggregates.volume.lifecycle.DeleteRules;
import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Rulebook;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.RebuildRules;
import dev.holdfast.aggregates.volume.repair.ReconcileRules;
import dev.holdfast.aggregates.volume.repair.RejoinRules;
import dev.holdfast.aggregates.volume.repair.RepairRules;
import dev.holdfast.aggregates.volume.repair.ReplicaRemovalRules;
import dev.holdfast.aggregates.volume.repair.ResyncRules;
import dev.holdfast.aggregates.volume.repair.ScrubStep;
import dev.holdfast.aggregates.volume.snapshot.ExpandRules;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.QueueStep;
import dev.holdfast.aggregates.volume.snapshot.RevertRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotDeleteRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.snapshot.SpaceRules;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.step.ServingStep;
import dev.holdfast.aggregates.volume.transfer.ExportRules;
import dev.holdfast.aggregates.volume.transfer.ImportRules;
import dev.holdfast.aggregates.volume.transfer.LeaseRules;
import dev.holdfast.aggregates.volume.transfer.SnapshotCheckStep;
import dev.holdfast.aggregates.volume.transfer.SnapshotRecheckStep;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;

/** The rule for each step and each undoing that a volume's flows name. */
public final class VolumeRulebook implements Rulebook {
    @Override
    public StepRule ruleFor(Step step) {
        return switch (step) {
            case CREATE_REPLICAS -> new CreateRules.CreateReplicas();
            case EXPORT_REPLICAS -> new ReconfigureRules.ExportReplicas();
            case START_ENGINE -> new ReconfigureRules.Start();
            case AWAIT_ENGINE -> new ReconfigureRules.Await();
            case STOP_ATTACHMENT -> new DetachRules.Stop();
            case WITHDRAW_EXPORTS -> new DetachRules.Withdraw();
            case AWAIT_STOP -> new AttachRules.AwaitStop();
            case AWAIT_DETACH -> new AttachRules.AwaitDetach();
            case CREATE_TARGET -> new RebuildRules.CreateTarget();
            case EXPORT_TARGET -> new RebuildRules.ExportTarget();
            case COPY -> new RebuildRules.Copy();
            case SPLICE -> new RebuildRules.Splice();
            case FENCE_TARGET -> new RebuildRules.FenceTarget();
            case RESYNC -> new ResyncRules.Resync();
            case SCRUB -> new ScrubStep();
            case ALIGN_LAYERS -> new RejoinRules.Align();
            case EXPORT_RETURNED -> new RejoinRules.Export();
            case CHECK_UNWRITTEN -> new RejoinRules.Check();
            case CATCH_UP -> new RejoinRules.CatchUp();
            case REJOIN -> new RejoinRules.Rejoin();
            case VERIFY_SURVIVOR -> new ReplicaRemovalRules.VerifySurvivor();
            case AWAIT_MEND -> new ReconcileRules.AwaitMend();
            case DELETE_REPLICAS -> new DeleteRules.DeleteReplicas();
            case AWAIT_VOLUME -> new QueueStep();
            case RESHAPE -> new LayoutRules.Reshape();
            case PREPARE_EXPANSION -> new ExpandRules.Prepare();
            case PREPARE_REVERT -> new RevertRules.Prepare();
            case MEASURE_LAYERS -> new SpaceRules.Measure();
            case ADD_LAYERS -> new SnapshotRules.AddLayers();
            case SWITCH_LAYERS -> new SnapshotRules.Switch();
            case MERGE_LAYERS -> new SnapshotDeleteRules.Merge();
            case SERVE_LAYERS -> new RebuildRules.ServeLayers();
            case FETCH_LAYERS -> new RebuildRules.FetchLayers();
            case CHECK_SNAPSHOT -> new SnapshotCheckStep();
            case RECHECK_SNAPSHOT -> new SnapshotRecheckStep();
            case SERVE_SNAPSHOT -> new ExportRules.Serve();
            case AWAIT_CLONE -> new ExportRules.AwaitClone();
            case AWAIT_CLIENT -> new LeaseRules.AwaitClient();
            case AWAIT_SOURCE -> new ImportRules.AwaitSource();
            case OPEN_UPLOAD -> new ImportRules.Open();
            case SEAL_UPLOAD -> new ImportRules.Seal();
            case FILL_REPLICAS -> new ImportRules.Fill();
            case AWAIT_EARLIER_BACKUPS -> new BackupRules.AwaitEarlier();
            case UPLOAD_BACKUP -> new UploadStep();
            case RESTORE_REPLICAS -> new RestoreStep();
            case PREPARE_RESTORE -> new StandbyRules.Prepare();
            case AWAIT_FOLLOW -> new StandbyRules.Promote();
            default -> throw new IllegalArgumentException(step + " is no step of a volume");
        };
    }

    @Override
    public void undo(VolumeChange change, Operation operation, Undo undo, Reason reason) {
        switch (undo) {
            case RELEASE_ORIGINAL -> ImportRules.releaseSource(change, operation, reason);
            case STOP_SERVING -> {
                // The end of a fetch has stopped it already.
                if (!operation.hasFinished(Step.FETCH_LAYERS)) {
                    ServingStep.stopServing(change, operation);
                }
            }
            case ABORT_CLONE -> ExportRules.abortClone(change, operation, reason);
            case DISCARD_SNAPSHOT -> SnapshotRules.discard(change, operation, reason);
            case DISCARD_TEMPORARY_SNAPSHOT ->
                SnapshotDeleteRules.doomIfSpent(change, operation.id(), operation.snapshotRead());
            case ABANDON_BACKUP -> BackupRules.abandon(change, operation, reason);
            case CANCEL_EXPANSION -> ExpandRules.cancel(change, operation, reason);
            case RAISE_EPOCH -> {
                if (!operation.isQueued()) {
                    ReconfigureRules.retireEngine(change);
                }
            }
            default -> throw new IllegalArgumentException(undo + " is nothing that a volume undoes");
        }
    }

    @Override
    public void stop(VolumeChange change, Operation operation, Reason reason) {
        if (operation.startsEngine()) {
            DetachRules.abort(change, reason);
        } else if (operation.isRepair()) {
            RepairRules.stop(change, operation, reason);
        } else if (operation.is(OperationKind.CREATE)) {
            Abandonment.abandon(change, operation, OperationState.COMPENSATED, reason);
            change.emit(operation.id(), new DeleteRequested());
        } else {
            boolean blameless = reason.code() == Reason.Code.OVERTAKEN || reason.code() == Reason.Code.CANCELLED;
            Abandonment.abandon(
                    change, operation, blameless ? OperationState.COMPENSATED : OperationState.FAILED, reason);
        }
    }
}
