package dev.holdfast.server.http;

import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.agent.Inventories;
import dev.holdfast.server.auth.Credentials;
import dev.holdfast.server.view.ViewReader;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Nodes, and the tokens that let new ones join. */
@Path("/v1")
@Produces(MediaType.APPLICATION_JSON)
@Blocking
public final class NodeResource {
    private final ViewReader views;
    private final Credentials credentials;
    private final Inventories inventories;

    NodeResource(ViewReader views, Credentials credentials, Inventories inventories) {
        this.inventories = inventories;
        this.views = views;
        this.credentials = credentials;
    }

    @GET
    @Path("nodes")
    @Operation(summary = "List nodes, by name")
    public Page<NodeInfo> listNodes(@BeanParam PageQuery query) {
        String after = Parameters.afterName(query.after);
        return query.page(
                limit -> views.read(current -> current.nodes(after, limit)),
                NodeView::node,
                found -> found.stream().map(this::present).toList());
    }

    @GET
    @Path("nodes/{name}")
    @Operation(summary = "Read a node")
    public NodeInfo getNode(@PathParam("name") String given) {
        NodeName name = new NodeName(given);
        return present(views.read(current -> find(current, name)));
    }

    @POST
    @Path("join-tokens")
    @Operation(summary = "Make a token that lets agents join for an hour")
    public JoinToken createJoinToken() {
        return credentials.createJoinToken();
    }

    static NodeView find(Views current, NodeName name) {
        return current.node(name)
                .orElseThrow(() -> RefusalCode.NODE_NOT_FOUND
                        .because("There is no node " + name + ".", "List the nodes with 'holdfast node list'.")
                        .exception());
    }

    private NodeInfo present(NodeView node) {
        Size capacity =
                node.description().disks().stream().map(Disk::capacityBytes).reduce(Size.ZERO, Size::plus);
        Size reserved = node.reserved().values().stream().reduce(Size.ZERO, Size::plus);
        return new NodeInfo(
                node.node().name(),
                node.node().id(),
                NodeState.ACTIVE,
                node.reachable(),
                false,
                node.description().version(),
                capacity,
                reserved,
                node.rebuilds(),
                node.description().zone(),
                node.description().tags(),
                node.description().disks().stream()
                        .map(disk -> present(node, disk))
                        .toList(),
                inventories.differencesOf(node.node().id()));
    }

    private NodeInfo.DiskInfo present(NodeView node, Disk disk) {
        Optional<Inventory.DiskUsage> usage = inventories.usageOf(node.node().id(), disk.id());
        return new NodeInfo.DiskInfo(
                disk.id(),
                usage.map(Inventory.DiskUsage::path).orElse(null),
                disk.capacityBytes(),
                node.reservedOn(disk.id()),
                usage.map(Inventory.DiskUsage::freeBytes).orElse(null));
    }
}
