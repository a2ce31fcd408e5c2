package dev.holdfast.server.http;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.http.Changes.Intent;
import dev.holdfast.server.view.ViewReader;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;

/** A volume's snapshots, and their schedules. */
@Path("/v1/volumes/{name}")
@Consumes(MediaType.APPLICATION_JSON)
@Produces(MediaType.APPLICATION_JSON)
@Blocking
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
        VolumeView volume = views.read(current -> VolumeIntents.find(current, name));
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
        VolumeView volume = views.read(current -> VolumeIntents.find(current, name));
        Snapshot found = LayoutChecks.find(volume, new SnapshotName(snapshot));
        return RestResponse.ResponseBuilder.ok(present(volume, found))
                .header("ETag", ETags.of(found.id(), volume.revision()))
                .build();
    }

    @PUT
    @Path("snapshots/{snapshot}")
    @Operation(summary = "Take a snapshot; the same request again is safe")
    public CompletionStage<Response> takeSnapshot(
            @PathParam("name") String given,
            @PathParam("snapshot") String snapshot,
            @BeanParam ChangeHeaders headers,
            @BeanParam NewName guard) {
        VolumeName name = new VolumeName(given);
        SnapshotName wanted = new SnapshotName(snapshot);
        boolean onlyNew = guard.isRequired();
        return changes.submit(headers, List.of("snapshot", name, wanted), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            Precondition precondition =
                    new Precondition(VolumeIntents.precondition(headers, volume).revision(), onlyNew);
            if (volume.layout()
                    .find(wanted)
                    .filter(found -> !found.is(SnapshotState.DELETING))
                    .isEmpty()) {
                LayoutChecks.requireAllReachable(current, volume);
            }
            return Intent.send(new VolumeCommand.TakeSnapshot(volume.id(), wanted, null, precondition));
        });
    }

    @DELETE
    @Path("snapshots/{snapshot}")
    @Operation(summary = "Delete a snapshot")
    public CompletionStage<Response> deleteSnapshot(
            @PathParam("name") String given, @PathParam("snapshot") String snapshot, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        SnapshotName doomed = new SnapshotName(snapshot);
        return changes.submit(headers, List.of("delete-snapshot", name, doomed), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            Optional<OperationView> earlier = volume.layout().find(doomed).isPresent()
                    ? Optional.empty()
                    : current.lastDeletionOf(volume.id(), doomed);
            if (earlier.filter(deletion -> deletion.state() == OperationState.SUCCEEDED)
                    .isPresent()) {
                return new Intent.Repeat(earlier.get().header().id());
            }
            Snapshot found = LayoutChecks.find(volume, doomed);
            Precondition precondition = pinned(headers, volume, found);
            LayoutChecks.requireAllReachable(current, volume);
            return Intent.send(new VolumeCommand.DeleteSnapshot(volume.id(), found.id(), precondition));
        });
    }

    @POST
    @Path("snapshots/{snapshot}/revert")
    @Operation(summary = "Take a detached volume back to a snapshot")
    public CompletionStage<Response> revertVolume(
            @PathParam("name") String given, @PathParam("snapshot") String snapshot, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        SnapshotName wanted = new SnapshotName(snapshot);
        return changes.submit(headers, List.of("revert", name, wanted), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            Snapshot found = LayoutChecks.ready(volume, wanted);
            Precondition precondition = pinned(headers, volume, found);
            LayoutChecks.requireAllReachable(current, volume);
            return Intent.send(new VolumeCommand.RevertVolume(volume.id(), found.id(), precondition));
        });
    }

    @PUT
    @Path("schedules/{schedule}")
    @Operation(summary = "Take snapshots regularly, and keep the newest")
    @RequestBodySchema(ScheduleRequest.class)
    public CompletionStage<Response> setSchedule(
            @PathParam("name") String given,
            @PathParam("schedule") String label,
            @BeanParam ChangeHeaders headers,
            InputStream body) {
        VolumeName name = new VolumeName(given);
        ScheduleRequest request = Bodies.fromUser(body, ScheduleRequest.class);
        String example = "{\"every\": \"1h\", \"keep\": 24}";
        Duration every =
                Parameters.duration("every", Bodies.required(request.every(), "every", example), Schedule.LONGEST);
        Schedule schedule = new Schedule(
                new ScheduleName(label), every.toSeconds(), Bodies.required(request.keep(), "keep", example));
        return changes.submit(headers, List.of("schedule", name, schedule), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            LayoutChecks.requireCapable(current);
            return Intent.send(
                    new VolumeCommand.SetSchedule(volume.id(), schedule, VolumeIntents.precondition(headers, volume)));
        });
    }

    @DELETE
    @Path("schedules/{schedule}")
    @Operation(summary = "End a schedule; its snapshots stay")
    public CompletionStage<Response> removeSchedule(
            @PathParam("name") String given, @PathParam("schedule") String label, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        ScheduleName schedule = new ScheduleName(label);
        return changes.submit(headers, List.of("unschedule", name, schedule), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            return Intent.send(new VolumeCommand.RemoveSchedule(
                    volume.id(), schedule, VolumeIntents.precondition(headers, volume)));
        });
    }

    /** {@code If-Match} may name the snapshot, or its volume. */
    private static Precondition pinned(ChangeHeaders headers, VolumeView volume, Snapshot snapshot) {
        boolean namesSnapshot = headers.ifMatch != null
                && headers.ifMatch.toLowerCase(Locale.ROOT).contains("snap-");
        return ETags.precondition(headers.ifMatch, namesSnapshot ? snapshot.id() : volume.id());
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
