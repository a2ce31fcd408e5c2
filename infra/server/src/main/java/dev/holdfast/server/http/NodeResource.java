package dev.holdfast.server.http;

import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.NodePatch;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.ReclaimRequest;
import dev.holdfast.api.http.ReplaceRequest;
import dev.holdfast.commands.NodeCommand.AssignZone;
import dev.holdfast.commands.NodeCommand.SetCordon;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.view.ViewReader;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Nodes, and the tokens that let new ones join. */
@Path("/v1")
@Consumes(MediaType.APPLICATION_JSON)
@Produces(MediaType.APPLICATION_JSON)
@Blocking
public final class NodeResource {
    private final ViewReader views;
    private final Changes changes;
    private final NodeIntents intents;
    private final NodeReader nodes;

    NodeResource(ViewReader views, Changes changes, NodeIntents intents, NodeReader nodes) {
        this.views = views;
        this.changes = changes;
        this.intents = intents;
        this.nodes = nodes;
    }

    @GET
    @Path("nodes")
    @Operation(summary = "List nodes, by name")
    public Page<NodeInfo> listNodes(@BeanParam PageQuery query) {
        String after = Parameters.afterName(query.after);
        return query.page(
                limit -> views.read(current -> nodes.present(current, current.nodes(after, limit))),
                NodeInfo::name,
                found -> found);
    }

    @GET
    @Path("nodes/{name}")
    @Operation(summary = "Read a node")
    public RestResponse<NodeInfo> getNode(@PathParam("name") String given) {
        NodeName name = new NodeName(given);
        NodeInfo node = views.read(current -> nodes.present(current, List.of(find(current, name))))
                .get(0);
        return RestResponse.ResponseBuilder.ok(node)
                .header("ETag", ETags.of(node.id(), node.revision()))
                .build();
    }

    @PATCH
    @Path("nodes/{name}")
    @Operation(summary = "Set a node's zone, in place of its agent's")
    @RequestBodySchema(NodePatch.class)
    public CompletionStage<Response> updateNode(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        NodeName name = new NodeName(given);
        String zone = Bodies.required(Bodies.fromUser(body, NodePatch.class).zone(), "zone", "{\"zone\": \"rack-1\"}");
        Tag tag = zone.isBlank() ? null : new Tag(zone);
        return changes.submit(
                headers,
                List.of("update-node", name, zone),
                current -> intents.administer(
                        current, name, headers, (id, precondition) -> new AssignZone(id, tag, precondition)));
    }

    @POST
    @Path("nodes/{name}/cordon")
    @Operation(summary = "Place no new replica on a node")
    public CompletionStage<Response> cordonNode(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return changes.submit(
                headers,
                List.of("cordon", name),
                current -> intents.administer(
                        current, name, headers, (id, precondition) -> new SetCordon(id, true, precondition)));
    }

    @POST
    @Path("nodes/{name}/uncordon")
    @Operation(summary = "Let a node take replicas again, which ends its drain")
    public CompletionStage<Response> uncordonNode(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return changes.submit(headers, List.of("uncordon", name), current -> intents.uncordon(current, name, headers));
    }

    @POST
    @Path("nodes/{name}/drain")
    @Operation(summary = "Cordon a node, and build each of its replicas elsewhere")
    public CompletionStage<Response> drainNode(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return changes.submit(headers, List.of("drain", name), current -> intents.drain(current, name, headers));
    }

    @POST
    @Path("nodes/{name}/reclaim")
    @Operation(summary = "Let an agent that has a node's disks, but not its data directory, be that node again")
    @RequestBodySchema(ReclaimRequest.class)
    public CompletionStage<Response> reclaimNode(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        NodeName name = new NodeName(given);
        String code = Objects.requireNonNullElse(
                        Bodies.fromUser(body, ReclaimRequest.class).confirm(), "")
                .strip();
        return changes.submit(
                headers, List.of("reclaim", name, code), current -> intents.reclaim(current, name, code, headers));
    }

    @GET
    @Path("nodes/{name}/drain-plan")
    @Operation(summary = "Show what a drain would do")
    public DeparturePlan planDrain(@PathParam("name") String given) {
        NodeName name = new NodeName(given);
        return views.read(current -> intents.planDrain(current, name));
    }

    @DELETE
    @Path("nodes/{name}")
    @Operation(summary = "Remove a node for good; lose names, by ID, the volumes that may go with it")
    public CompletionStage<Response> removeNode(
            @PathParam("name") String given,
            @QueryParam("lose") @Nullable String lose,
            @QueryParam("drain") @Nullable String drain,
            @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        NodeIntents.Removal removal = new NodeIntents.Removal(Parameters.flag("drain", drain), volumeIds(lose), null);
        return changes.submit(
                headers,
                List.of("remove-node", name, removal),
                current -> intents.remove(current, name, removal, headers));
    }

    @GET
    @Path("nodes/{name}/removal-plan")
    @Operation(summary = "Show what a removal or a replacement would do")
    public DeparturePlan planRemoval(
            @PathParam("name") String given,
            @QueryParam("lose") @Nullable String lose,
            @QueryParam("drain") @Nullable String drain,
            @QueryParam("with") @Nullable String with) {
        NodeName name = new NodeName(given);
        NodeIntents.Removal removal = new NodeIntents.Removal(
                Parameters.flag("drain", drain) || with != null,
                volumeIds(lose),
                with == null ? null : new NodeName(with));
        return views.read(current -> intents.planRemoval(current, name, removal));
    }

    @POST
    @Path("nodes/{name}/replace")
    @Operation(summary = "Drain a node towards another member, and remove it")
    @RequestBodySchema(ReplaceRequest.class)
    public CompletionStage<Response> replaceNode(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        NodeName name = new NodeName(given);
        NodeName successor =
                Bodies.required(Bodies.fromUser(body, ReplaceRequest.class).with(), "with", "{\"with\": \"node-5\"}");
        return changes.submit(
                headers,
                List.of("replace-node", name, successor),
                current -> intents.remove(current, name, new NodeIntents.Removal(true, List.of(), successor), headers));
    }

    static NodeView find(Views current, NodeName name) {
        return current.node(name).orElseThrow(() -> notFound(name));
    }

    static RefusedException notFound(NodeName name) {
        return RefusalCode.NODE_NOT_FOUND
                .because("There is no node " + name + ".", "List the nodes with 'holdfast node list'.")
                .exception();
    }

    private static List<VolumeId> volumeIds(@Nullable String given) {
        return given == null
                ? List.of()
                : Stream.of(given.split(",", -1))
                        .filter(id -> !id.isBlank())
                        .map(VolumeId::new)
                        .distinct()
                        .toList();
    }
}
