package dev.holdfast.aggregates.volume.operation;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.AnswerRules;
import dev.holdfast.aggregates.volume.attachment.AttachRules;
import dev.holdfast.aggregates.volume.attachment.DetachRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.lifecycle.CreateRules;
import dev.holdfast.aggregates.volume.lifecycle.DeleteRules;
import dev.holdfast.aggregates.volume.repair.RebuildRules;
import dev.holdfast.aggregates.volume.repair.ReconcileRules;
import dev.holdfast.aggregates.volume.repair.RejoinRules;
import dev.holdfast.aggregates.volume.repair.ResyncRules;
import dev.holdfast.aggregates.volume.snapshot.ExpandRules;
import dev.holdfast.aggregates.volume.snapshot.LayoutRules;
import dev.holdfast.aggregates.volume.snapshot.RevertRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotDeleteRules;
import dev.holdfast.aggregates.volume.snapshot.SnapshotRules;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.transfer.ExportRules;
import dev.holdfast.aggregates.volume.transfer.ImportRules;
import dev.holdfast.aggregates.volume.transfer.LeaseRules;
import dev.holdfast.commands.VolumeCommand.FinishOperation;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.ReplicaReport;

/** Order, await and give up: the one mechanism behind every step of every operation. */
public final class StepProgress {
    private StepProgress() {}

    private static StepRule rule(Step step) {
        return switch (step) {
            case CREATE_REPLICAS -> new CreateRules.CreateReplicas();
            case EXPORT_REPLICAS -> new ReconfigureRules.ExportReplicas();
            case START_ENGINE -> new ReconfigureRules.Start();
            case AWAIT_ENGINE -> new ReconfigureRules.Await();
            case STOP_ATTACHMENT -> new DetachRules.Stop();
            case WITHDRAW_EXPORTS -> new DetachRules.Withdraw();
            case AWAIT_DETACH -> new AttachRules.AwaitDetach();
            case CREATE_TARGET -> new RebuildRules.CreateTarget();
            case EXPORT_TARGET -> new RebuildRules.ExportTarget(OperationKind.REBUILD);
            case COPY -> new RebuildRules.Copy();
            case SPLICE -> new RebuildRules.Splice();
            case FENCE_TARGET -> new RebuildRules.FenceTarget();
            case RESYNC -> new ResyncRules.Resync();
            case EXPORT_RETURNED -> new RejoinRules.Export();
            case CHECK_UNWRITTEN -> new RejoinRules.Check();
            case REJOIN -> new RejoinRules.Rejoin();
            case VERIFY_SURVIVOR -> new DeleteRules.VerifySurvivor();
            case AWAIT_MEND -> new ReconcileRules.AwaitMend();
            case DELETE_REPLICAS -> new DeleteRules.DeleteReplicas();
            case AWAIT_VOLUME -> new LayoutRules.AwaitVolume();
            case RESHAPE -> new LayoutRules.Reshape();
            case PREPARE_EXPANSION -> new ExpandRules.Prepare();
            case PREPARE_REVERT -> new RevertRules.Prepare();
            case ADD_LAYERS -> new SnapshotRules.AddLayers();
            case SWITCH_LAYERS -> new SnapshotRules.Switch();
            case MERGE_LAYERS -> new SnapshotDeleteRules.Merge();
            case SERVE_LAYERS -> new RebuildRules.ServeLayers();
            case FETCH_LAYERS -> new RebuildRules.FetchLayers();
            case SERVE_SNAPSHOT -> new ExportRules.Serve();
            case AWAIT_CLONE -> new ExportRules.AwaitClone();
            case AWAIT_CLIENT -> new LeaseRules.AwaitClient();
            case AWAIT_SOURCE -> new ImportRules.AwaitSource();
            case OPEN_UPLOAD -> new ImportRules.Open();
            case SEAL_UPLOAD -> new ImportRules.Seal();
            case FILL_REPLICAS -> new ImportRules.Fill();
            default -> throw new IllegalArgumentException(step + " is no step of a volume");
        };
    }

    public static void take(VolumeChange change, TakeStep command) {
        Step step = command.step();
        Volume volume = change.volume();
        volume.operations()
                .find(command.operationId())
                .filter(operation -> operation.currentStep().isEmpty()
                        && !operation.hasTaken(step)
                        && rule(step).admits(volume, operation))
                .ifPresent(operation -> begin(change, operation, step));
    }

    /** Also for a step that is under way, which gets a new deadline. */
    public static void begin(VolumeChange change, Operation operation, Step step) {
        change.lead(
                operation.id(),
                new StepStarted(operation.id(), step, change.volume().epoch()));
        rule(step).begin(change, operation);
    }

    /** Begins again the steps that a new epoch has interrupted, once its engine has settled. */
    public static void resume(VolumeChange change) {
        for (Operation operation : change.volume().operations().all()) {
            if (isInterrupted(change.volume(), operation) && change.volume().isSettled()) {
                begin(change, operation, operation.currentStep().orElseThrow());
            }
        }
    }

    private static boolean isInterrupted(Volume volume, Operation operation) {
        StepStarted current = operation.steps().current();
        return current != null
                && !current.epoch().equals(volume.epoch())
                && rule(current.step()).repeatsInNewEpoch();
    }

    public static void giveUp(VolumeChange change, GiveUp command) {
        StepStarted awaited = new StepStarted(command.operationId(), command.step(), command.epoch());
        change.volume()
                .operations()
                .find(command.operationId())
                .filter(operation -> awaited.equals(operation.steps().current()) && !operation.isOverdue())
                .ifPresent(operation -> {
                    change.lead(operation.id(), new StepOverdue(operation.id(), command.step()));
                    rule(command.step()).overdue(change, operation);
                });
    }

    /** An answer counts only for an open order, from the node it went to, and in the epoch it was made for. */
    public static void answer(VolumeChange change, ReportResult result) {
        OpenOrders.Open open = change.volume().orders().find(result.orderId()).orElse(null);
        if (open == null
                || !open.node().id().equals(result.nodeId())
                || !open.order().epoch().equals(result.epoch())) {
            return;
        }
        change.inAnswerTo(open);
        ReplicaReport replica = result.replica();
        change.lead(new OrderAnswered(open.id(), result.outcome(), replica));
        if (replica != null && replica.unflushed() && open.order() instanceof Order.OnReplica order) {
            ResyncRules.distrust(change, order.replicaId());
        }
        if (open.order() instanceof Order.ByIdentity cleanUp) {
            AnswerRules.answered(change, cleanUp, result.outcome());
            return;
        }
        Operation operation = change.operation(requireNonNull(open.origin().operationId()));
        rule(operation.currentStep().orElseThrow()).answered(change, operation, open, result.outcome());
    }

    public static void finish(VolumeChange change, FinishOperation command) {
        change.volume()
                .operations()
                .find(command.operationId())
                .filter(operation -> operation.hasFinished(Step.DELETE_REPLICAS) || operation.hasFinished(Step.SPLICE))
                .ifPresent(operation -> change.conclude(operation.id()));
    }

    /** Finishes one step whose work is done, and says whether there was one. */
    public static boolean finishOne(VolumeChange change) {
        Volume volume = change.volume();
        Operation operation = volume.operations()
                .find(each -> each.currentStep()
                        .filter(step ->
                                !isInterrupted(volume, each) && rule(step).isDone(volume, each))
                        .isPresent())
                .orElse(null);
        if (operation == null) {
            return false;
        }
        StepStarted step = requireNonNull(operation.steps().current());
        StepRule rule = rule(step.step());
        change.actFor(operation);
        rule.conclude(change, operation);
        // Concluding can show that the step has failed after all, and abandon the operation.
        if (change.volume()
                .operations()
                .find(operation.id())
                .filter(now -> step.equals(now.steps().current()))
                .isPresent()) {
            change.emit(operation.id(), new StepFinished(operation.id(), step.step()));
            if (rule.endsOperation(operation)) {
                change.conclude(operation.id());
            }
        }
        return true;
    }
}
