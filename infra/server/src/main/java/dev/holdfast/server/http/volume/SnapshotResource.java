package dev.holdfast.server.http.volume;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.IfNoneMatch;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestResponse;

/** A volume's snapshots. */
@Path("/v1/volumes/{name}")
@Consumes(MediaType.APPLICATION_JSON)
public final class SnapshotResource {

    private final Changes changes;
    private final ViewReader views;

    SnapshotResource(Changes changes, ViewReader views) {
        this.changes = changes;
        this.views = views;
    }

    @GET
    @Path("snapshots")
    @Operation(summary = "List a volume's snapshots, oldest first")
    public Page<SnapshotInfo> listSnapshots(@PathParam("name") String given, @BeanParam PageQuery query) {
        VolumeName name = new VolumeName(given);
        VolumeView volume = views.read(current -> Lookups.volume(current, name));
        List<Snapshot> all = volume.layout().snapshots();
        // After one that has gone meanwhile it starts over, as a repeated item does less harm than a missed one.
        int from = query.after == null
                ? 0
                : all.stream().map(Snapshot::id).toList().indexOf(new SnapshotId(query.after)) + 1;
        return query.page(
                limit -> all.stream().skip(from).limit(limit).toList(),
                Snapshot::id,
                found -> found.stream()
                        .map(snapshot -> present(volume, snapshot))
                        .toList());
    }

    @GET
    @Path("snapshots/{snapshot}")
    @Operation(summary = "Read a snapshot")
    public RestResponse<SnapshotInfo> getSnapshot(
            @PathParam("name") String given, @PathParam("snapshot") String snapshot) {
        VolumeName name = new VolumeName(given);
        VolumeView volume = views.read(current -> Lookups.volume(current, name));
        Snapshot found = Lookups.snapshot(volume, new SnapshotName(snapshot));
        return Bodies.withETag(present(volume, found), found.id(), volume.revision());
    }

    @PUT
    @Path("snapshots/{snapshot}")
    @Operation(summary = "Take a snapshot; the same request again is safe")
    public CompletionStage<Response> takeSnapshot(
            @PathParam("name") String given,
            @PathParam("snapshot") String snapshot,
            @BeanParam ChangeHeaders headers,
            @BeanParam IfNoneMatch guard) {
        VolumeName name = new VolumeName(given);
        SnapshotName wanted = new SnapshotName(snapshot);
        boolean onlyNew = guard.isRequired();
        return changes.toVolume(
                name, headers, List.of("snapshot", name, wanted), volume -> volume.takeSnapshot(wanted, onlyNew));
    }

    @DELETE
    @Path("snapshots/{snapshot}")
    @Operation(summary = "Delete a snapshot")
    public CompletionStage<Response> deleteSnapshot(
            @PathParam("name") String given, @PathParam("snapshot") String snapshot, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        SnapshotName doomed = new SnapshotName(snapshot);
        return changes.toVolume(
                name, headers, List.of("delete-snapshot", name, doomed), volume -> volume.deleteSnapshot(doomed));
    }

    @POST
    @Path("snapshots/{snapshot}/revert")
    @Operation(summary = "Take a detached volume back to a snapshot")
    public CompletionStage<Response> revertVolume(
            @PathParam("name") String given, @PathParam("snapshot") String snapshot, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        SnapshotName wanted = new SnapshotName(snapshot);
        return changes.toVolume(name, headers, List.of("revert", name, wanted), volume -> volume.revert(wanted));
    }

    private static SnapshotInfo present(VolumeView volume, Snapshot snapshot) {
        return new SnapshotInfo(
                snapshot.name(),
                snapshot.id(),
                volume.name(),
                volume.id(),
                snapshot.state(),
                snapshot.sizeBytes(),
                snapshot.usedBytes(),
                snapshot.schedule(),
                snapshot.temporary(),
                snapshot.takenAt());
    }
}
