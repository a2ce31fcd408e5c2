package dev.holdfast.aggregates.volume.operation;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.VolumeCommand.FinishOperation;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.operation.Step;

/** Order, await and give up: the one mechanism behind every step of every operation. */
public final class StepProgress {
    private StepProgress() {}

    public static void take(VolumeChange change, TakeStep command) {
        Step step = command.step();
        Volume volume = change.volume();
        volume.operations()
                .find(command.operationId())
                .filter(operation -> isBetweenSteps(operation, command.undoing())
                        && !operation.hasTaken(step)
                        && change.ruleFor(step).admits(volume, operation))
                .ifPresent(operation -> begin(change, operation, step));
    }

    /** Also for a step that is under way, which gets a new deadline. */
    public static void begin(VolumeChange change, Operation operation, Step step) {
        change.lead(
                operation.id(),
                new StepStarted(operation.id(), step, change.volume().epoch()));
        change.ruleFor(step).begin(change, operation);
    }

    /** Begins again the steps that a new epoch has interrupted, once its engine has settled. */
    public static void resume(VolumeChange change) {
        for (Operation operation : change.volume().operations().all()) {
            if (isInterrupted(change, operation) && change.volume().isSettled()) {
                begin(change, operation, operation.currentStep().orElseThrow());
            }
        }
    }

    private static boolean isInterrupted(VolumeChange change, Operation operation) {
        StepStarted current = operation.steps().current();
        return current != null
                && !current.epoch().equals(change.volume().epoch())
                && change.ruleFor(current.step()).repeatsInNewEpoch();
    }

    public static void giveUp(VolumeChange change, GiveUp command) {
        StepStarted awaited = new StepStarted(command.operationId(), command.step(), command.epoch());
        change.volume()
                .operations()
                .find(command.operationId())
                .filter(operation -> awaited.equals(operation.steps().current()) && !operation.isOverdue())
                .ifPresent(operation -> {
                    change.lead(operation.id(), new StepOverdue(operation.id(), command.step()));
                    change.ruleFor(command.step()).overdue(change, operation);
                });
    }

    public static void finish(VolumeChange change, FinishOperation command) {
        change.volume()
                .operations()
                .find(command.operationId())
                .filter(operation -> isBetweenSteps(operation, command.undoing()))
                .ifPresent(operation -> change.conclude(operation.id()));
    }

    /** Finishes one step whose work is done, and says whether there was one. */
    public static boolean finishOne(VolumeChange change) {
        Volume volume = change.volume();
        Operation operation = volume.operations()
                .find(each -> each.currentStep()
                        .filter(step -> !isInterrupted(change, each)
                                && change.ruleFor(step).isDone(volume, each))
                        .isPresent())
                .orElse(null);
        if (operation == null) {
            return false;
        }
        StepStarted step = requireNonNull(operation.steps().current());
        StepRule rule = change.ruleFor(step.step());
        change.actFor(operation);
        rule.conclude(change, operation);
        // Concluding can show that the step has failed after all, and abandon the operation.
        if (change.volume()
                .operations()
                .find(operation.id())
                .filter(now -> step.equals(now.steps().current()))
                .isPresent()) {
            change.emit(operation.id(), new StepFinished(operation.id(), step.step()));
            if (change.flows().endsWith(operation.kind(), step.step(), operation.isAbandoned())) {
                change.conclude(operation.id());
            }
        }
        return true;
    }

    /** A saga may not have heard yet that its operation was abandoned. What it proposes then is stale. */
    private static boolean isBetweenSteps(Operation operation, boolean undoing) {
        return operation.currentStep().isEmpty() && operation.isAbandoned() == undoing;
    }
}
