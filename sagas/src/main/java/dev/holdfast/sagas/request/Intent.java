package dev.holdfast.sagas.request;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.RequireRevision;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.projections.ViewQueries;
import java.util.List;
import java.util.function.Supplier;

/** What a request comes to, once the views have been consulted. The views may refuse a request, but only an aggregate admits one. */
public sealed interface Intent {
    /** Sent in one transaction. The last one's reply names the operation. */
    record Send(List<Command> commands) implements Intent {}

    /** It repeats a request whose target is gone, and gets that request's answer. */
    record Repeat(OperationId operation) implements Intent {}

    static Intent send(Command... commands) {
        return new Send(List.of(commands));
    }

    /** A change to the cluster as a whole, whose {@code If-Match} names the cluster. */
    static Intent toCluster(ViewQueries views, IfMatch ifMatch, Supplier<ClusterCommand> command) {
        return send(new RequireRevision(ifMatch.on(views.cluster().orElseThrow().id())), command.get());
    }
}
