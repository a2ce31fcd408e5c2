package dev.holdfast.server.http.volume;

import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.ExpandRequest;
import dev.holdfast.api.http.ExportRequest;
import dev.holdfast.api.http.IoHistory;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeSummaries;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.sagas.request.VolumeCreation;
import dev.holdfast.sagas.request.VolumeRequests;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.IfNoneMatch;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.runtime.io.IoStatistics;
import dev.holdfast.server.runtime.io.UsedSpace;
import dev.holdfast.server.runtime.node.OperationProgress;
import dev.holdfast.server.runtime.planning.RepairScheduler;
import dev.holdfast.server.runtime.planning.VolumePlacement;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;

/** Volumes. */
@Path("/v1/volumes")
@Consumes(MediaType.APPLICATION_JSON)
public final class VolumeResource {
    private final Changes changes;
    private final ViewReader views;
    private final OperationProgress progress;
    private final RepairScheduler repairs;
    private final TransferKeys keys;
    private final Ids ids;
    private final VolumePlacement placement;
    private final UsedSpace usedSpace;
    private final IoStatistics io;
    private final BackupCatalog catalog;

    VolumeResource(
            Changes changes,
            ViewReader views,
            OperationProgress progress,
            RepairScheduler repairs,
            TransferKeys keys,
            Ids ids,
            VolumePlacement placement,
            UsedSpace usedSpace,
            IoStatistics io,
            BackupCatalog catalog) {
        this.catalog = catalog;
        this.placement = placement;
        this.changes = changes;
        this.views = views;
        this.progress = progress;
        this.repairs = repairs;
        this.keys = keys;
        this.ids = ids;
        this.usedSpace = usedSpace;
        this.io = io;
    }

    @GET
    @Operation(summary = "List or search volumes, by name")
    public Page<VolumeInfo> listVolumes(@BeanParam VolumeQuery filter, @BeanParam PageQuery query) {
        String after = Parameters.afterName(query.after);
        return query.page(
                limit -> views.read(current -> current.volumes(filter.in(current), after, limit)),
                health -> health.volume().name(),
                found -> found.stream().map(this::present).toList());
    }

    @GET
    @Path("{name}")
    @Operation(summary = "Read a volume")
    public RestResponse<VolumeInfo> getVolume(@PathParam("name") String given) {
        VolumeName name = new VolumeName(given);
        VolumeHealth health = views.read(current -> current.healthOf(Lookups.volume(current, name)));
        VolumeView volume = health.volume();
        return Bodies.withETag(present(health), volume.id(), volume.revision());
    }

    @GET
    @Path("{name}/io")
    @Operation(summary = "Read the last five minutes of an attached volume's I/O")
    public IoHistory getVolumeIo(@PathParam("name") String given) {
        VolumeName name = new VolumeName(given);
        return io.historyOf(views.read(current -> Lookups.volume(current, name)));
    }

    @PUT
    @Path("{name}")
    @Operation(summary = "Create a volume; the same request again is safe")
    @RequestBodySchema(VolumeRequest.class)
    public CompletionStage<Response> createVolume(
            @PathParam("name") String given,
            @BeanParam ChangeHeaders headers,
            @BeanParam IfNoneMatch guard,
            InputStream body) {
        VolumeName name = new VolumeName(given);
        VolumeRequest request = Bodies.fromUser(body, VolumeRequest.class);
        SourceRequest from = request.from();
        if (from == null || (from.volume() == null && from.namesOneSource() && from.backup() == null)) {
            Bodies.required(request.size(), "size", "{\"size\": \"10Gi\"}");
        }
        VolumeCreation volume = new VolumeCreation(name, request);
        List<?> identity = List.of("create", name, request.canonical());
        boolean onlyNew = guard.isRequired();
        return changes.submit(headers, identity, current -> {
            if (SourceRequest.IMAGE.equals(request.from())) {
                keys.requireIfNeeded();
            }
            return volume.create(
                    current,
                    headers.ifMatch(),
                    onlyNew,
                    ids,
                    (wanted, only) -> placement.place(name, wanted, only),
                    catalog::find);
        });
    }

    @PATCH
    @Path("{name}")
    @Operation(summary = "Change a volume's replica count, or replace its labels, node tags or limits")
    @RequestBodySchema(VolumeRequest.class)
    public CompletionStage<Response> updateVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        VolumeRequest request = Bodies.fromUser(body, VolumeRequest.class);
        if (request.from() != null) {
            throw RefusalCode.UNKNOWN_FIELD.exception(
                    "The field 'from' is only for a new volume.",
                    "Create one with PUT, or revert this one to a snapshot.");
        }
        if (request.kind() != null || request.node() != null) {
            throw RefusalCode.UNKNOWN_FIELD.exception(
                    "The fields 'kind' and 'node' are only for a new volume.", "Create one with PUT.");
        }
        return changes.toVolume(
                name,
                headers,
                List.of("update", name, request),
                volume -> volume.send((id, precondition) -> new UpdateVolume(id, request, precondition)));
    }

    @DELETE
    @Path("{name}")
    @Operation(summary = "Delete a detached volume and its data")
    public CompletionStage<Response> deleteVolume(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        return changes.submit(
                headers, List.of("delete", name), current -> VolumeRequests.delete(current, name, headers.ifMatch()));
    }

    @POST
    @Path("{name}/attach")
    @Operation(summary = "Attach a volume to a node, or move it there")
    @RequestBodySchema(AttachRequest.class)
    public CompletionStage<Response> attachVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        AttachRequest request = Bodies.fromUser(body, AttachRequest.class);
        NodeName node = Bodies.required(request.node(), "node", "{\"node\": \"node-1\"}");
        return changes.toVolume(
                name, headers, List.of("attach", name, request), volume -> volume.attach(node, request.replaces()));
    }

    @POST
    @Path("{name}/detach")
    @Operation(summary = "Flush and detach a volume")
    @RequestBodySchema(DetachRequest.class)
    public CompletionStage<Response> detachVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        DetachRequest request = Bodies.fromUser(body, DetachRequest.class);
        return changes.toVolume(
                name,
                headers,
                List.of("detach", name, request),
                volume ->
                        volume.send((id, precondition) -> new DetachVolume(id, request.attachmentId(), precondition)));
    }

    @POST
    @Path("{name}/expand")
    @Operation(summary = "Make a volume larger; its present size withdraws an expansion")
    @RequestBodySchema(ExpandRequest.class)
    public CompletionStage<Response> expandVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        Size size = Bodies.required(Bodies.fromUser(body, ExpandRequest.class).size(), "size", "{\"size\": \"20Gi\"}");
        return changes.toVolume(name, headers, List.of("expand", name, size), volume -> volume.expand(size));
    }

    @DELETE
    @Path("{name}/replicas/{id}")
    @Operation(summary = "Remove a replica; a new one is rebuilt if the volume is then short")
    public CompletionStage<Response> removeReplica(
            @PathParam("name") String given, @PathParam("id") String id, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        ReplicaId replica = new ReplicaId(id);
        return changes.toVolume(
                name, headers, List.of("remove-replica", name, replica), volume -> volume.removeReplica(replica));
    }

    @POST
    @Path("{name}/salvage")
    @Operation(summary = "Go on from an out-of-date replica of a faulted volume")
    @RequestBodySchema(SalvageRequest.class)
    public CompletionStage<Response> salvageVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        SalvageRequest request = Bodies.fromUser(body, SalvageRequest.class);
        ReplicaId replica =
                Bodies.required(request.replicaId(), "replicaId", "{\"replicaId\": \"rep-...\", \"acceptLoss\": true}");
        boolean acceptLoss = Boolean.TRUE.equals(request.acceptLoss());
        return changes.toVolume(
                name,
                headers,
                List.of("salvage", name, request),
                volume -> volume.send((id, precondition) -> new SalvageVolume(id, replica, acceptLoss, precondition)));
    }

    @POST
    @Path("{name}/scrub")
    @Operation(summary = "Check a volume's replicas and snapshots, and mend what is damaged")
    @RequestBodySchema(ScrubRequest.class)
    public CompletionStage<Response> scrubVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        ScrubRequest request = Bodies.fromUser(body, ScrubRequest.class);
        return changes.toVolume(
                name, headers, List.of("scrub", name, request), volume -> volume.scrub(request.prefer()));
    }

    @POST
    @Path("{name}/export")
    @Operation(summary = "Have a volume, or one of its snapshots, served for a client to read")
    @RequestBodySchema(ExportRequest.class)
    public CompletionStage<Response> exportVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        ExportRequest request = Bodies.fromUser(body, ExportRequest.class);
        return changes.toVolume(name, headers, List.of("export", name, request), volume -> {
            keys.requireIfNeeded();
            return volume.export(request.snapshot());
        });
    }

    private VolumeInfo present(VolumeHealth health) {
        VolumeView volume = health.volume();
        Optional<Progress> copy = volume.repairs()
                .running()
                .flatMap(repair -> views.peek(current -> current.operation(repair.id())))
                .flatMap(progress::of);
        VolumeInfo info = VolumeSummaries.of(
                        health,
                        volume.needsAttention() ? repairs.waitingOn(volume.id()).orElse(null) : null,
                        copy.orElse(null))
                .withMeasurements(
                        usedSpace.of(volume).orElse(null), io.ratesOf(volume).orElse(null));
        return Optional.ofNullable(info.standby())
                .flatMap(standby -> views.peek(Views::targets).stream()
                        .filter(target -> target.name().equals(standby.target()))
                        .findAny())
                .flatMap(catalog::trouble)
                .map(info::withTargetTrouble)
                .orElse(info);
    }
}
