package dev.holdfast.server.http.cluster;

import dev.holdfast.api.http.UninstallOffer;
import dev.holdfast.api.http.UninstallRequest;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.request.UninstallRequests;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.cluster.ClusterSnapshotReader;
import dev.holdfast.server.runtime.cluster.ServerVersion;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jspecify.annotations.Nullable;

/** The two steps of an uninstall. */
@Path("/v1/uninstall")
@Consumes(MediaType.APPLICATION_JSON)
public final class UninstallResource {
    private final ViewReader views;
    private final Changes changes;
    private final ClusterSnapshotReader snapshots;
    private final CommandSender commands;
    private final Caller caller;
    private final ServerVersion version;

    UninstallResource(
            ViewReader views,
            Changes changes,
            ClusterSnapshotReader snapshots,
            CommandSender commands,
            Caller caller,
            ServerVersion version) {
        this.views = views;
        this.changes = changes;
        this.snapshots = snapshots;
        this.commands = commands;
        this.caller = caller;
        this.version = version;
    }

    @POST
    @Path("confirmations")
    @Operation(
            summary =
                    "List what an uninstall would destroy, with a confirmation that lasts 10 minutes unless ttl says otherwise")
    public UninstallOffer offerUninstall(@QueryParam("ttl") @Nullable String ttl) {
        Instant expiresAt = Instant.now()
                .plus(Parameters.life(ttl, Duration.ofMinutes(10), Duration.ofHours(1)))
                .truncatedTo(ChronoUnit.MILLIS);
        String confirmation = Secrets.create();
        return views.read(current -> {
            ClusterSnapshot snapshot = snapshots.withVolumes(current);
            commands.require(
                    new OfferUninstall(Secrets.hash(confirmation), scopeHash(current, snapshot), expiresAt),
                    caller.origin(),
                    null);
            return new UninstallOffer(
                    confirmation,
                    expiresAt,
                    version.ofCluster(snapshot),
                    current.summaries(snapshot.volumes().stream()
                            .map(ClusterSnapshot.VolumeStatus::id)
                            .toList()),
                    snapshot.state().members().stream().map(NodeRef::name).toList());
        });
    }

    @POST
    @Operation(summary = "Delete every volume and remove every node")
    @RequestBodySchema(UninstallRequest.class)
    public CompletionStage<Response> uninstall(@BeanParam ChangeHeaders headers, InputStream body) {
        String given = Objects.requireNonNullElse(
                Bodies.fromUser(body, UninstallRequest.class).confirmation(), "");
        if (given.isBlank()) {
            throw RefusalCode.CONFIRMATION_REQUIRED.exception(
                    "An uninstall destroys every volume, and takes a confirmation of its own.",
                    "Run 'holdfast uninstall' for one, which lists what would be destroyed.");
        }
        String hash = Secrets.hash(given.strip().toLowerCase(Locale.ROOT));
        return changes.toCluster(headers, List.of("uninstall", hash), current -> {
            ClusterSnapshot snapshot = snapshots.withVolumes(current);
            return UninstallRequests.confirm(snapshot, hash, scopeHash(current, snapshot));
        });
    }

    private String scopeHash(Views current, ClusterSnapshot snapshot) {
        return Secrets.hash(UninstallRequests.scope(current, snapshot, version.text()));
    }
}
