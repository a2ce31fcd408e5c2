package dev.holdfast.server.http;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.RequireRevision;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.server.planning.SiteReader;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The path of a change to the cluster as a whole, whose {@code If-Match} names the cluster. */
@Singleton
final class ClusterChanges {
    private final Changes changes;
    private final SiteReader sites;

    ClusterChanges(Changes changes, SiteReader sites) {
        this.changes = changes;
        this.sites = sites;
    }

    CompletionStage<Response> submit(
            ChangeHeaders headers, List<?> request, Function<ClusterSnapshot, ClusterCommand> command) {
        return changes.submit(
                headers,
                request,
                current -> Changes.Intent.send(
                        new RequireRevision(ETags.precondition(
                                headers.ifMatch, current.cluster().orElseThrow().id())),
                        command.apply(sites.withVolumes(current))));
    }
}
