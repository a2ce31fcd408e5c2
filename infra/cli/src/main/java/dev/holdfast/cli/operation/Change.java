package dev.holdfast.cli.operation;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One change: sent under one idempotency key however often it is retried, then awaited and reported. */
public record Change(Context context, Connection connection, ChangeFlags flags) {

    /** {@code done} says what has been achieved, and is asked only after the operation has succeeded. */
    public void make(BiFunction<HoldfastClient, ChangeOptions, OperationInfo> request, Supplier<String> done) {
        OperationInfo operation = submit(request, !flags.noWait);
        boolean succeeded = operation.state() == OperationState.SUCCEEDED;
        report(operation, () -> succeeded ? List.of(done.get()) : pending(operation));
        if (!(flags.noWait && operation.state() == OperationState.RUNNING)) {
            OperationWait.requireSuccess(operation);
        }
    }

    /** The answer is the operation itself, whose own success means that the cancel came too late. */
    void cancel(OperationId id) {
        OperationInfo operation = submit((client, options) -> client.cancel(id, options), !flags.noWait);
        Reason reason = operation.reason();
        String summary = OperationText.summary(operation);
        if (reason == null) {
            report(operation, List::of);
            throw new Failure(ExitCode.REFUSED, "It was too late to cancel, so nothing was undone. " + summary);
        }
        boolean cancelled = reason.code() == Reason.Code.CANCELLED;
        report(operation, () -> List.of(cancelled ? summary : "There was nothing left to cancel. " + summary));
        if (!flags.noWait) {
            OperationWait.requireEnded(operation);
        }
    }

    /** For a change that has nothing to do, and so nothing that a request could be pinned to. */
    public void skip(String why) {
        report(null, () -> List.of(why));
    }

    /** For a change in which this program has a part to play. It neither waits nor reports. */
    public OperationInfo start(BiFunction<HoldfastClient, ChangeOptions, OperationInfo> request) {
        return submit(request, false);
    }

    /** Waits for success even under {@code --no-wait}. It starts the timeout again each time that it passes while the operation is {@code atWork}. */
    public OperationInfo await(OperationInfo started, Predicate<OperationInfo> atWork) {
        OperationInfo operation = started;
        do {
            operation = new OperationWait(context, connection).follow(operation, Deadline.in(timeout()));
        } while (operation.state() == OperationState.RUNNING && atWork.test(operation));
        OperationWait.requireSuccess(operation);
        return operation;
    }

    public Duration timeout() {
        return flags.timeout.limit();
    }

    private OperationInfo submit(BiFunction<HoldfastClient, ChangeOptions, OperationInfo> request, boolean waits) {
        Deadline deadline = Deadline.in(flags.timeout.limit());
        Duration firstWait = waits ? deadline.leftUpTo(OperationWait.SLICE) : Duration.ZERO;
        ChangeOptions options = new ChangeOptions(firstWait, UUID.randomUUID().toString(), null, flags.reason);
        OperationInfo accepted = connection.call(client -> request.apply(client, options));
        return waits ? new OperationWait(context, connection).follow(accepted, deadline) : accepted;
    }

    private List<String> pending(OperationInfo operation) {
        return flags.noWait && operation.state() == OperationState.RUNNING
                ? List.of(OperationText.summary(operation))
                : List.of();
    }

    public void report(@Nullable OperationInfo operation, Supplier<List<String>> text) {
        flags.client.show(context, Collections.singletonMap("operation", operation), text);
    }
}
