package dev.holdfast.sagas;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.VolumeCommand.FinishOperation;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import java.util.List;

/** All that is stored of a running saga. Its step is state on the volume. */
public record Run(OperationKind kind, VolumeId volumeId, OperationId operationId) {
    /** What follows from one of the operation's events: the saga's next commands, or a new step's deadline. */
    public Reaction react(Event event, Settings settings) {
        Saga saga = Saga.of(kind).orElse(null);
        if (saga == null || !Saga.mayConcernOne(event)) {
            return Reaction.none();
        }
        if (event instanceof StepStarted started) {
            GiveUp giveUp = new GiveUp(volumeId, operationId, started.step(), started.epoch());
            return saga.patience(started.step())
                    .<Reaction>map(after -> new Reaction.Deadline(after, giveUp))
                    .orElse(Reaction.none());
        }
        return saga.on(event, this, settings);
    }

    public Reaction take(Step step) {
        return reserveThenTake(List.of(), step);
    }

    /** Takes the step only if every node, and a clone's original, grants what is asked of it. */
    public Reaction reserveThenTake(List<? extends Command> reservations, Step step) {
        return new Reaction.Proceed(reservations, new TakeStep(volumeId, operationId, step));
    }

    public Reaction finish() {
        return new Reaction.Proceed(List.of(), new FinishOperation(volumeId, operationId));
    }
}
