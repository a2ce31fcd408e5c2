package dev.holdfast.server.http.schedule;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.commands.ClusterCommand.RemoveClusterSchedule;
import dev.holdfast.commands.ClusterCommand.SetClusterSchedule;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.request.ScheduleChecks;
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

/** The schedules of the cluster, which select volumes by their labels. */
@Path("/v1/schedules")
@Consumes(MediaType.APPLICATION_JSON)
public final class ClusterScheduleResource {
    private final Changes changes;
    private final ViewReader views;

    ClusterScheduleResource(Changes changes, ViewReader views) {
        this.changes = changes;
        this.views = views;
    }

    @GET
    @Operation(summary = "List the schedules of the cluster")
    public Page<ScheduleInfo> listClusterSchedules(@BeanParam PageQuery query) {
        List<Schedule> all = views.read(Views::cluster).orElseThrow().state().schedules();
        List<VolumeView> volumes = all.isEmpty() ? List.of() : views.peek(Views::volumes);
        return Schedules.page(query, all, schedule -> present(schedule, volumes));
    }

    @GET
    @Path("{schedule}")
    @Operation(summary = "Read a schedule of the cluster")
    public RestResponse<ScheduleInfo> getClusterSchedule(@PathParam("schedule") String label) {
        ScheduleName name = new ScheduleName(label);
        ClusterSummary cluster = views.read(Views::cluster).orElseThrow();
        Schedule schedule = cluster.state()
                .schedule(name)
                .orElseThrow(() -> RefusalCode.SCHEDULE_NOT_FOUND.exception(
                        "The cluster has no schedule " + name + ".", "List them with 'holdfast schedule list'."));
        return Bodies.withETag(present(schedule, views.peek(Views::volumes)), cluster.id(), cluster.revision());
    }

    @PUT
    @Path("{schedule}")
    @Operation(summary = "Take snapshots or backups regularly, of every volume that a label selector matches")
    @RequestBodySchema(ScheduleRequest.class)
    public CompletionStage<Response> setClusterSchedule(
            @PathParam("schedule") String label, @BeanParam ChangeHeaders headers, InputStream body) {
        Schedule schedule = Schedules.parse(label, body);
        Bodies.required(
                schedule.selector(), "selector", "{\"selector\": \"tier=gold\", \"cron\": \"@daily\", \"keep\": 7}");
        return changes.toCluster(
                headers,
                List.of("cluster-schedule", schedule),
                current -> new SetClusterSchedule(ScheduleChecks.checked(current, schedule)));
    }

    @DELETE
    @Path("{schedule}")
    @Operation(summary = "End a schedule of the cluster; its snapshots and backups stay")
    public CompletionStage<Response> removeClusterSchedule(
            @PathParam("schedule") String label, @BeanParam ChangeHeaders headers) {
        ScheduleName name = new ScheduleName(label);
        return changes.toCluster(
                headers, List.of("cluster-unschedule", name), current -> new RemoveClusterSchedule(name));
    }

    private static ScheduleInfo present(Schedule schedule, List<VolumeView> volumes) {
        List<Selector> selector = List.of(requireNonNull(schedule.selector()));
        return Schedules.present(
                schedule,
                Selector.select(selector, volumes, volume -> volume.spec().labels())
                        .size());
    }
}
