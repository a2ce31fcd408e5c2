package dev.holdfast.cli.operation;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast operation}. */
@Command(
        name = "operation",
        aliases = {"operations", "op"},
        synopsisSubcommandLabel = "COMMAND",
        description = "Follow and cancel changes, including those that Holdfast starts itself.",
        footer = {
            "%nExamples:",
            "  holdfast operation list --volume data",
            "  holdfast operation wait op-4f1c09a2b7de5c3e8a60 --timeout 1h"
        })
public record OperationCommands(Context context) {

    @Command(
            name = "list",
            aliases = "ls",
            description = "List operations, oldest first.",
            footer = {"%nExample:", "  holdfast operation list --volume data --running"})
    void list(
            @Option(names = "--volume", paramLabel = "NAME", description = "Only those of this volume.") @Nullable
                    VolumeName volume,
            @Option(names = "--running", description = "Only those that have not ended.") boolean running,
            @Mixin ReadOptions options) {
        options.list(
                context,
                client -> client.operations(volume).stream()
                        .filter(operation -> !running || operation.state() == OperationState.RUNNING)
                        .toList(),
                OperationText::table);
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show an operation and its steps.",
            footer = {"%nExample:", "  holdfast operation get op-4f1c09a2b7de5c3e8a60 -o json"})
    void get(
            @Parameters(paramLabel = "ID", description = "The operation.") OperationId id, @Mixin ReadOptions options) {
        options.get(
                context,
                client -> client.operation(id, Duration.ZERO),
                OperationText::describe,
                operation -> operation.endedAt() != null);
    }

    @Command(
            name = "wait",
            description = "Wait for an operation to end. Exits 0 only if it succeeded.",
            footer = {"%nExample:", "  holdfast operation wait op-4f1c09a2b7de5c3e8a60 --timeout 1h"})
    void await(
            @Parameters(paramLabel = "ID", description = "The operation.") OperationId id,
            @Mixin TimeoutOption timeout,
            @Mixin ClientOptions options) {
        Connection connection = options.connect(context);
        Deadline deadline = Deadline.in(timeout.limit());
        OperationInfo first = connection.call(client -> client.operation(id, Duration.ZERO));
        OperationInfo last = new OperationWait(context, connection).follow(first, deadline);
        boolean succeeded = last.state() == OperationState.SUCCEEDED;
        options.show(context, last, () -> succeeded ? List.of(OperationText.summary(last)) : List.of());
        OperationWait.requireSuccess(last);
    }

    @Command(
            name = "cancel",
            description = "Stop an operation, and undo what it has done. Exits 4 if it is too late for that.",
            footer = {"%nExample:", "  holdfast operation cancel op-4f1c09a2b7de5c3e8a60 --reason 'wrong node'"})
    void cancel(
            @Parameters(paramLabel = "ID", description = "The operation.") OperationId id, @Mixin ChangeFlags flags) {
        flags.begin(context).cancel(id);
    }
}
