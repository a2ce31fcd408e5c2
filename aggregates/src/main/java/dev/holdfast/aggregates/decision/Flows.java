package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import java.util.List;

/**
 * What the sagas' flows tell an aggregate. An operation's end, and an undoing that waits for no node, belong in the same
 * decision as their cause, so they cannot wait for a saga's next command.
 */
public interface Flows {
    /** Whether the flow has nothing after the step, in the direction that the operation is going. */
    boolean endsWith(OperationKind kind, Step step, boolean undoing);

    /** What to undo when the operation is abandoned, in order. */
    List<Undo> undoAtOnce(OperationKind kind);

    /** Whether an abandoned operation has steps to take before it ends. */
    boolean hasUndoSteps(OperationKind kind);
}
