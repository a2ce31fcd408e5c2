package dev.holdfast.server.http;

import dev.holdfast.api.http.ExportRequest;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.auth.TransferKeys;
import dev.holdfast.server.http.Changes.Intent;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;

/** Begins an export. {@link TransferResource} has the rest of it. */
@Path("/v1/volumes")
@Consumes(MediaType.APPLICATION_JSON)
@Produces(MediaType.APPLICATION_JSON)
@Blocking
public final class ExportResource {
    private final Changes changes;
    private final TransferKeys keys;

    ExportResource(Changes changes, TransferKeys keys) {
        this.changes = changes;
        this.keys = keys;
    }

    @POST
    @Path("{name}/export")
    @Operation(summary = "Have a volume, or one of its snapshots, served for a client to read")
    @RequestBodySchema(ExportRequest.class)
    public CompletionStage<Response> exportVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        ExportRequest request = Bodies.fromUser(body, ExportRequest.class);
        return changes.submit(headers, List.of("export", name, request), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            Precondition precondition = VolumeIntents.precondition(headers, volume);
            keys.requireIfNeeded(current);
            SnapshotName snapshot = request.snapshot();
            if (snapshot == null) {
                LayoutChecks.requireAllReachable(current, volume);
            }
            return Intent.send(new VolumeCommand.ReadSnapshot(
                    volume.id(),
                    snapshot == null
                            ? null
                            : LayoutChecks.ready(volume, snapshot).id(),
                    null,
                    precondition));
        });
    }
}
