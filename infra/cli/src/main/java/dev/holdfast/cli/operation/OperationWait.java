package dev.holdfast.cli.operation;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;

/** Waits for an operation to end, and says on standard error what it is doing meanwhile. */
record OperationWait(Context context, Connection connection) {
    /** The server answers as soon as the operation ends, so this only sets how often progress is shown. */
    static final Duration SLICE = Duration.ofSeconds(1);

    /** The operation once it has ended, or as it stands at the deadline. */
    OperationInfo follow(OperationInfo first, Deadline deadline) {
        OperationInfo operation = first;

        while (operation.state() == OperationState.RUNNING && !deadline.passed()) {
            context.stop().pause(Duration.ZERO);
            String activity = OperationText.activity(operation);
            if (!activity.isEmpty()) {
                context.terminal()
                        .progress(
                                Answers.word(operation.kind()) + " " + operation.id() + ": " + activity,
                                ProgressText.fraction(operation.progress()));
            }
            operation = connection.call(client -> client.operation(first.id(), deadline.leftUpTo(SLICE)));
        }
        return operation;
    }

    static void requireEnded(OperationInfo operation) {
        if (operation.state() == OperationState.RUNNING) {
            throw new Failure(
                    ExitCode.TIMED_OUT,
                    "Timed out. " + OperationText.summary(operation) + " To wait longer: holdfast operation wait "
                            + operation.id());
        }
    }

    static void requireSuccess(OperationInfo operation) {
        requireEnded(operation);
        if (operation.state() != OperationState.SUCCEEDED) {
            throw Failure.failed(OperationText.summary(operation));
        }
    }
}
