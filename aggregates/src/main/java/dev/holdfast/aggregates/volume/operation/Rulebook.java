package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;

/** Leads from what every operation shares to the rules of one step, one undoing or one kind. */
public interface Rulebook {
    StepRule ruleFor(Step step);

    void undo(VolumeChange change, Operation operation, Undo undo, Reason reason);

    /** Abandons an operation that nothing overtook, and takes down what was only there for it. */
    void stop(VolumeChange change, Operation operation, Reason reason);
}
