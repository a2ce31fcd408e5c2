package dev.holdfast.aggregates.volume;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.volume.VolumeCommand.FinishOperation;
import dev.holdfast.commands.volume.VolumeCommand.GiveUp;
import dev.holdfast.commands.volume.VolumeCommand.ReportResult;
import dev.holdfast.commands.volume.VolumeCommand.TakeStep;

/** Order, await and give up: the one mechanism behind every step of every operation. */
final class Stepping {
    private Stepping() {}

    private static StepRule rule(Step step) {
        return switch (step) {
            case CREATE_REPLICAS -> new Creating.CreateReplicas();
            case EXPORT_REPLICAS -> new Reconfiguring.ExportReplicas();
            case START_ENGINE -> new Reconfiguring.Start();
            case AWAIT_ENGINE -> new Reconfiguring.Await();
            case STOP_ATTACHMENT -> new Detaching.Stop();
            case WITHDRAW_EXPORTS -> new Detaching.Withdraw();
            case AWAIT_DETACH -> new Attaching.AwaitDetach();
            case CREATE_TARGET -> new Rebuilding.CreateTarget();
            case EXPORT_TARGET -> new Rebuilding.ExportTarget(OperationKind.REBUILD);
            case COPY -> new Rebuilding.Copy();
            case SPLICE -> new Rebuilding.Splice();
            case FENCE_TARGET -> new Rebuilding.FenceTarget();
            case RESYNC -> new Resyncing.Resync();
            case EXPORT_RETURNED -> new Rejoining.Export();
            case CHECK_UNWRITTEN -> new Rejoining.Check();
            case REJOIN -> new Rejoining.Rejoin();
            case VERIFY_SURVIVOR -> new Deleting.VerifySurvivor();
            case AWAIT_MEND -> new Reconciling.AwaitMend();
            case DELETE_REPLICAS -> new Deleting.DeleteReplicas();
            case AWAIT_VOLUME -> new Reshaping.AwaitVolume();
            case RESHAPE -> new Reshaping.Reshape();
            case PREPARE_EXPANSION -> new Expanding.Prepare();
            case PREPARE_REVERT -> new Reverting.Prepare();
            case ADD_LAYERS -> new Snapshotting.AddLayers();
            case SWITCH_LAYERS -> new Snapshotting.Switch();
            case MERGE_LAYERS -> new Pruning.Merge();
            case SERVE_LAYERS -> new Rebuilding.ServeLayers();
            case FETCH_LAYERS -> new Rebuilding.FetchLayers();
            case SERVE_SNAPSHOT -> new Reading.Serve();
            case AWAIT_CLONE -> new Reading.AwaitClone();
            case AWAIT_CLIENT -> new Leasing.AwaitClient();
            case AWAIT_SOURCE -> new Filling.AwaitSource();
            case OPEN_UPLOAD -> new Filling.Open();
            case SEAL_UPLOAD -> new Filling.Seal();
            case FILL_REPLICAS -> new Filling.Fill();
            default -> throw new IllegalArgumentException(step + " is no step of a volume");
        };
    }

    static void take(Change change, TakeStep command) {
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
    static void begin(Change change, Operation operation, Step step) {
        change.lead(
                operation.id(),
                new StepStarted(operation.id(), step, change.volume().epoch()));
        rule(step).begin(change, operation);
    }

    /** Begins again the steps that a new epoch has interrupted, once its engine has settled. */
    static void resume(Change change) {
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

    static void giveUp(Change change, GiveUp command) {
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
    static void answer(Change change, ReportResult result) {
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
            Resyncing.distrust(change, order.replicaId());
        }
        if (open.order() instanceof Order.ByIdentity cleanUp) {
            CleanUps.answered(change, cleanUp, result.outcome());
            return;
        }
        Operation operation = change.operation(requireNonNull(open.origin().operationId()));
        rule(operation.currentStep().orElseThrow()).answered(change, operation, open, result.outcome());
    }

    static void finish(Change change, FinishOperation command) {
        change.volume()
                .operations()
                .find(command.operationId())
                .filter(operation -> operation.hasFinished(Step.DELETE_REPLICAS) || operation.hasFinished(Step.SPLICE))
                .ifPresent(operation -> change.conclude(operation.id()));
    }

    /** Finishes one step whose work is done, and says whether there was one. */
    static boolean finishOne(Change change) {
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
