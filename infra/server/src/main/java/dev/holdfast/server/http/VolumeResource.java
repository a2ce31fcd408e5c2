package dev.holdfast.server.http;

import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.ExpandRequest;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.Progress;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.api.http.VolumeInfo;
import dev.holdfast.api.http.VolumeRequest;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.agent.OperationProgress;
import dev.holdfast.server.http.Changes.Intent;
import dev.holdfast.server.planning.Planning;
import dev.holdfast.server.view.ViewReader;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;

/** Volumes. */
@Path("/v1/volumes")
@Consumes(MediaType.APPLICATION_JSON)
@Produces(MediaType.APPLICATION_JSON)
@Blocking
public final class VolumeResource {
    /** What an idempotency key of 0.2.0 stands for, which knew no kinds. */
    record PlainCreate(Size size, int replicaCount, Map<String, String> labels, List<Tag> nodeTags) {}

    private final Changes changes;
    private final VolumeIntents intents;
    private final ViewReader views;
    private final OperationProgress progress;
    private final Planning planning;

    VolumeResource(
            Changes changes, VolumeIntents intents, ViewReader views, OperationProgress progress, Planning planning) {
        this.changes = changes;
        this.intents = intents;
        this.views = views;
        this.progress = progress;
        this.planning = planning;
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
        VolumeHealth health = views.read(current -> current.healthOf(VolumeIntents.find(current, name)));
        VolumeView volume = health.volume();
        return RestResponse.ResponseBuilder.ok(present(health))
                .header("ETag", ETags.of(volume.id(), volume.revision()))
                .build();
    }

    @PUT
    @Path("{name}")
    @Operation(summary = "Create a volume; the same request again is safe")
    @RequestBodySchema(VolumeRequest.class)
    public CompletionStage<Response> createVolume(
            @PathParam("name") String given,
            @BeanParam ChangeHeaders headers,
            @BeanParam NewName guard,
            InputStream body) {
        VolumeName name = new VolumeName(given);
        VolumeRequest request = Bodies.fromUser(body, VolumeRequest.class);
        VolumeSpec spec = VolumeIntents.specOf(request, VolumeSpec.MIN_SIZE, request.kind());
        List<?> identity = request.from() == null && request.node() == null && !spec.local()
                ? List.of(
                        "create",
                        name,
                        new PlainCreate(spec.size(), spec.replicaCount(), spec.labels(), spec.nodeTags()))
                : List.of("create", name, request);
        boolean onlyNew = guard.isRequired();
        return changes.submit(headers, identity, current -> {
            if (onlyNew && current.volume(name).isPresent()) {
                throw Precondition.nameTaken(name, "There is a volume of that name already");
            }
            return intents.create(current, name, request, headers);
        });
    }

    @PATCH
    @Path("{name}")
    @Operation(summary = "Change a volume's replica count, or replace its labels or node tags")
    @RequestBodySchema(VolumeRequest.class)
    public CompletionStage<Response> updateVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        VolumeRequest request = Bodies.fromUser(body, VolumeRequest.class);
        if (request.from() != null) {
            throw RefusalCode.UNKNOWN_FIELD
                    .because(
                            "The field 'from' is only for a new volume.",
                            "Create one with PUT, or revert this one to a snapshot.")
                    .exception();
        }
        if (request.kind() != null || request.node() != null) {
            throw RefusalCode.UNKNOWN_FIELD
                    .because("The fields 'kind' and 'node' are only for a new volume.", "Create one with PUT.")
                    .exception();
        }
        return changes.submit(headers, List.of("update", name, request), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            return Intent.send(new UpdateVolume(
                    volume.id(),
                    request.size(),
                    request.replicaCount(),
                    request.labels(),
                    request.nodeTags(),
                    VolumeIntents.precondition(headers, volume)));
        });
    }

    @DELETE
    @Path("{name}")
    @Operation(summary = "Delete a detached volume and its data")
    public CompletionStage<Response> deleteVolume(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        return changes.submit(headers, List.of("delete", name), current -> intents.delete(current, name, headers));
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
        return changes.submit(
                headers,
                List.of("attach", name, request),
                current -> intents.attach(current, name, node, request.replaces(), headers));
    }

    @POST
    @Path("{name}/detach")
    @Operation(summary = "Flush and detach a volume")
    @RequestBodySchema(DetachRequest.class)
    public CompletionStage<Response> detachVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        DetachRequest request = Bodies.fromUser(body, DetachRequest.class);
        return changes.submit(headers, List.of("detach", name, request), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            return Intent.send(
                    new DetachVolume(volume.id(), request.attachmentId(), VolumeIntents.precondition(headers, volume)));
        });
    }

    @POST
    @Path("{name}/expand")
    @Operation(summary = "Make a volume larger; its present size withdraws an expansion")
    @RequestBodySchema(ExpandRequest.class)
    public CompletionStage<Response> expandVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        Size size = Bodies.required(Bodies.fromUser(body, ExpandRequest.class).size(), "size", "{\"size\": \"20Gi\"}");
        return changes.submit(
                headers, List.of("expand", name, size), current -> intents.expand(current, name, size, headers));
    }

    @DELETE
    @Path("{name}/replicas/{id}")
    @Operation(summary = "Remove a replica; a new one is rebuilt if the volume is then short")
    public CompletionStage<Response> removeReplica(
            @PathParam("name") String given, @PathParam("id") String id, @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        ReplicaId replica = new ReplicaId(id);
        return changes.submit(
                headers,
                List.of("remove-replica", name, replica),
                current -> intents.removeReplica(current, name, replica, headers));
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
        return changes.submit(headers, List.of("salvage", name, request), current -> {
            VolumeView volume = VolumeIntents.find(current, name);
            return Intent.send(new SalvageVolume(
                    volume.id(),
                    replica,
                    Boolean.TRUE.equals(request.acceptLoss()),
                    VolumeIntents.precondition(headers, volume)));
        });
    }

    private VolumeInfo present(VolumeHealth health) {
        VolumeView volume = health.volume();
        VolumeView.AttachmentView attachment = volume.attachment();
        VolumeSpec spec = volume.spec();
        return new VolumeInfo(
                volume.name(),
                volume.id(),
                volume.revision(),
                spec.labels(),
                spec.size(),
                volume.requestedSize(),
                spec.replicaCount(),
                spec.nodeTags(),
                volume.state(),
                health.value(),
                health.conditions(),
                volume.epoch(),
                attachment == null
                        ? null
                        : new VolumeInfo.AttachmentInfo(
                                attachment.id(),
                                attachment.node().name(),
                                attachment.uri(),
                                volume.clientSize(attachment)),
                volume.replicas().stream()
                        .map(replica -> present(health, replica))
                        .toList(),
                volume.needsAttention() ? planning.waitingOn(volume.id()).orElse(null) : null,
                volume.createdAt(),
                Sources.present(volume.layout().source()),
                volume.layout().snapshots().size(),
                volume.layout().schedules(),
                spec.kind());
    }

    private VolumeInfo.ReplicaInfo present(VolumeHealth health, ReplicaView replica) {
        Optional<Progress> copy = health.volume()
                .repairs()
                .running()
                .filter(repair -> repair.replicaId().equals(replica.id()))
                .flatMap(repair -> views.peek(current -> current.operation(repair.id())))
                .flatMap(progress::of);
        return new VolumeInfo.ReplicaInfo(
                replica.id(),
                replica.placement().node().name(),
                replica.state(),
                replica.resyncing(),
                health.unreachable().since(replica.placement().node()),
                copy.orElse(null));
    }
}
