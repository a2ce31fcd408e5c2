package dev.holdfast.commands.operation;

/** Whether an operation has ended, and how. */
public enum OperationState {
    RUNNING,
    SUCCEEDED,
    /** It met an error and could not do what was asked. */
    FAILED,
    /** It was overtaken or stopped, and what it had done has been undone. */
    COMPENSATED
}
