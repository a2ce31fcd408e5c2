package dev.holdfast.server.http.schedule;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.commands.VolumeCommand.RemoveSchedule;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;

/** A volume's schedules. */
@Path("/v1/volumes/{name}/schedules")
@Consumes(MediaType.APPLICATION_JSON)
public final class VolumeScheduleResource {
    private final Changes changes;
    private final ViewReader views;

    VolumeScheduleResource(Changes changes, ViewReader views) {
        this.changes = changes;
        this.views = views;
    }

    @GET
    @Operation(summary = "List the schedules that a volume follows: its own, and the cluster's")
    public Page<ScheduleInfo> listVolumeSchedules(@PathParam("name") String given, @BeanParam PageQuery query) {
        return Schedules.page(query, volume(given).layout().schedules(), schedule -> Schedules.present(schedule, null));
    }

    @GET
    @Path("{schedule}")
    @Operation(summary = "Read a schedule that a volume follows")
    public RestResponse<ScheduleInfo> getVolumeSchedule(
            @PathParam("name") String given, @PathParam("schedule") String label) {
        ScheduleName name = new ScheduleName(label);
        VolumeView volume = volume(given);
        Schedule schedule = volume.layout()
                .schedule(name)
                .orElseThrow(() -> RefusalCode.SCHEDULE_NOT_FOUND.exception(
                        volume.name() + " has no schedule " + name + ".",
                        "List them with 'holdfast schedule list --volume " + volume.name() + "'."));
        return Bodies.withETag(Schedules.present(schedule, null), volume.id(), volume.revision());
    }

    @PUT
    @Path("{schedule}")
    @Operation(summary = "Take snapshots or backups of a volume regularly")
    @RequestBodySchema(ScheduleRequest.class)
    public CompletionStage<Response> setSchedule(
            @PathParam("name") String given,
            @PathParam("schedule") String label,
            @BeanParam ChangeHeaders headers,
            InputStream body) {
        VolumeName name = new VolumeName(given);
        Schedule schedule = Schedules.parse(label, body);
        if (schedule.ofCluster()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A volume's own schedule has no selector.",
                    "Leave it out, or put the schedule under /v1/schedules.");
        }
        return changes.toVolume(
                name, headers, List.of("schedule", name, schedule), volume -> volume.schedule(schedule));
    }

    @DELETE
    @Path("{schedule}")
    @Operation(summary = "End a volume's schedule; its snapshots and backups stay")
    public CompletionStage<Response> removeSchedule(
            @PathParam("name") String given, @PathParam("schedule") String label, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        ScheduleName schedule = new ScheduleName(label);
        return changes.toVolume(
                name,
                headers,
                List.of("unschedule", name, schedule),
                volume -> volume.send((id, precondition) -> new RemoveSchedule(id, schedule, precondition)));
    }

    private VolumeView volume(String given) {
        VolumeName name = new VolumeName(given);
        return views.read(current -> Lookups.volume(current, name));
    }
}
