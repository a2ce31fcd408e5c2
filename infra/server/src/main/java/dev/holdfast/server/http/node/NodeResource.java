package dev.holdfast.server.http.node;

import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.MaintenancePlan;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.NodePatch;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.http.ReclaimRequest;
import dev.holdfast.api.http.ReplaceRequest;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.ClusterSnapshot.VolumeStatus;
import dev.holdfast.sagas.membership.Departure;
import dev.holdfast.sagas.membership.Downtime;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.sagas.request.NodeRemoval;
import dev.holdfast.sagas.request.NodeRequests;
import dev.holdfast.sagas.request.ReclaimOffer;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.cluster.ClusterSnapshotReader;
import dev.holdfast.server.runtime.node.Reclaims;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Nodes. */
@Path("/v1")
@Consumes(MediaType.APPLICATION_JSON)
public final class NodeResource {

    private final ViewReader views;
    private final Changes changes;
    private final NodeReader nodes;
    private final ClusterSnapshotReader snapshots;
    private final Reclaims reclaims;
    private final Credentials credentials;
    private final Ids ids;

    NodeResource(
            ViewReader views,
            Changes changes,
            NodeReader nodes,
            ClusterSnapshotReader snapshots,
            Reclaims reclaims,
            Credentials credentials,
            Ids ids) {
        this.views = views;
        this.changes = changes;
        this.nodes = nodes;
        this.snapshots = snapshots;
        this.reclaims = reclaims;
        this.credentials = credentials;
        this.ids = ids;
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
        NodeInfo node = views.read(current -> nodes.present(current, List.of(Lookups.node(current, name))))
                .get(0);
        return Bodies.withETag(node, node.id(), node.revision());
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
        return submit(name, headers, List.of("update-node", name, zone), node -> node.assignZone(tag));
    }

    @POST
    @Path("nodes/{name}/cordon")
    @Operation(summary = "Place no new replica on a node")
    public CompletionStage<Response> cordonNode(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return submit(name, headers, List.of("cordon", name), node -> node.setCordon(true));
    }

    @POST
    @Path("nodes/{name}/uncordon")
    @Operation(summary = "Let a node take replicas again, which ends its drain")
    public CompletionStage<Response> uncordonNode(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return submit(name, headers, List.of("uncordon", name), node -> node.setCordon(false));
    }

    @POST
    @Path("nodes/{name}/drain")
    @Operation(summary = "Cordon a node, and build each of its replicas elsewhere")
    public CompletionStage<Response> drainNode(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return submit(name, headers, List.of("drain", name), NodeRequests::drain);
    }

    @POST
    @Path("nodes/{name}/maintenance")
    @Operation(summary = "Wait until a node can go down, and then keep its replicas until it is back")
    public CompletionStage<Response> startMaintenance(
            @PathParam("name") String given,
            @QueryParam("except") @Nullable String except,
            @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        List<VolumeName> volumes = listOf(except, VolumeName::new);
        return submit(
                name, headers, List.of("start-maintenance", name, volumes), node -> node.startMaintenance(volumes));
    }

    @DELETE
    @Path("nodes/{name}/maintenance")
    @Operation(summary = "End a node's maintenance, once its replicas have caught up")
    public CompletionStage<Response> endMaintenance(@PathParam("name") String given, @BeanParam ChangeHeaders headers) {
        NodeName name = new NodeName(given);
        return submit(name, headers, List.of("end-maintenance", name), NodeRequests::endMaintenance);
    }

    @GET
    @Path("nodes/{name}/maintenance-plan")
    @Operation(summary = "Show whether a node can go down now")
    public MaintenancePlan planMaintenance(
            @PathParam("name") String given, @QueryParam("except") @Nullable String except) {
        NodeName name = new NodeName(given);
        List<VolumeName> volumes = listOf(except, VolumeName::new);
        Downtime downtime = views.read(current -> new Downtime(
                snapshots.withVolumes(current),
                Lookups.node(current, name).node(),
                NodeRequests.idsOf(current, volumes)));
        List<String> obstacles = downtime.obstacles();
        return new MaintenancePlan(
                name,
                obstacles.isEmpty(),
                obstacles,
                downtime.degraded().stream().map(VolumeStatus::name).toList());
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
        Function<Views, Changes.Change> reclaim = current -> {
            NodeRef node = Lookups.node(current, name).node();
            ReclaimOffer offer = reclaims.offerFor(node.id()).orElse(null);
            return new Changes.Change(
                    new NodeRequests(current, node, headers.ifMatch()).reclaim(offer, code),
                    () -> credentials.replace(
                            node, Objects.requireNonNull(offer).credentialHash()));
        };
        return changes.submit(headers, List.of("reclaim", name, code), reclaim, OperationState.SUCCEEDED::equals);
    }

    @GET
    @Path("nodes/{name}/drain-plan")
    @Operation(summary = "Show what a drain would do")
    public DeparturePlan planDrain(@PathParam("name") String given) {
        NodeName name = new NodeName(given);
        ClusterSnapshot cluster = views.read(snapshots::withVolumes);
        return present(
                new NodeRemoval.Preview(new Departure(cluster, Lookups.member(cluster, name)), true, null, List.of()));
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
        NodeRemoval removal = new NodeRemoval(Parameters.flag("drain", drain), listOf(lose, VolumeId::new), null);
        return remove(name, headers, List.of("remove-node", name, removal), removal);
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
        NodeRemoval removal = new NodeRemoval(
                Parameters.flag("drain", drain) || with != null,
                listOf(lose, VolumeId::new),
                with == null ? null : new NodeName(with));
        return present(removal.preview(views.read(snapshots::withVolumes), name));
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
        return remove(
                name, headers, List.of("replace-node", name, successor), new NodeRemoval(true, List.of(), successor));
    }

    private CompletionStage<Response> submit(
            NodeName name, ChangeHeaders headers, List<?> request, Function<NodeRequests, Intent> intent) {
        return changes.submit(
                headers,
                request,
                current -> intent.apply(
                        new NodeRequests(current, Lookups.node(current, name).node(), headers.ifMatch())));
    }

    private CompletionStage<Response> remove(
            NodeName name, ChangeHeaders headers, List<?> request, NodeRemoval removal) {
        return changes.submit(
                headers,
                request,
                current -> removal.remove(current, snapshots.withVolumes(current), name, headers.ifMatch()));
    }

    private DeparturePlan present(NodeRemoval.Preview preview) {
        Departure departure = preview.departure();
        List<Departure.Transfer> moves = preview.drains() ? departure.transfers(preview.successor(), ids) : List.of();
        List<VolumeStatus> lost = preview.drains() ? List.of() : departure.lost();
        return new DeparturePlan(
                departure.node().name(),
                moves.stream()
                        .map(move -> new DeparturePlan.ReplicaMove(
                                move.volume().name(),
                                move.volume().facts().spec().size(),
                                move.to() == null ? null : move.to().name(),
                                move.obstacle()))
                        .toList(),
                departure.attached().stream().map(VolumeStatus::name).toList(),
                departure.holdings().stream()
                        .filter(volume -> !preview.drains() && !lost.contains(volume))
                        .map(VolumeStatus::name)
                        .toList(),
                views.peek(current ->
                        current.summaries(lost.stream().map(VolumeStatus::id).toList())),
                preview.objections().stream().map(Problem::of).toList());
    }

    private static <T> List<T> listOf(@Nullable String given, Function<String, T> parse) {
        return Parameters.parts(given)
                .filter(part -> !part.isEmpty())
                .map(parse)
                .distinct()
                .toList();
    }
}
