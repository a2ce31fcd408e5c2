package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand.ReportJob;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.cluster.ReinstalledNodes;
import dev.holdfast.server.runtime.cluster.ServerVersion;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.io.UsedSpace;
import dev.holdfast.server.runtime.node.Inventories;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.runtime.node.Measurements;
import dev.holdfast.server.runtime.node.Reclaims;
import dev.holdfast.server.runtime.node.SnapshotUsages;
import dev.holdfast.server.views.ViewReader;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import java.io.InputStream;
import java.util.concurrent.CompletionStage;

/** The server's side of {@link AgentProtocol}. A node's credential speaks only for that node. */
@Path("/")
@Allowed(Role.NODE)
public final class AgentResource {
    private static final int MIN_CREDENTIAL_LENGTH = 32;

    private final Caller caller;
    private final CommandSender commands;
    private final Credentials credentials;
    private final ViewReader views;
    private final Liveness liveness;
    private final Measurements measurements;
    private final OrderPolls polls;
    private final Inventories inventories;
    private final UsedSpace usedSpace;
    private final SnapshotUsages snapshotUsages;
    private final ReinstalledNodes reinstalledNodes;
    private final Reclaims reclaims;
    private final ServerVersion version;

    AgentResource(
            Caller caller,
            CommandSender commands,
            Credentials credentials,
            ViewReader views,
            Liveness liveness,
            Measurements measurements,
            OrderPolls polls,
            Inventories inventories,
            UsedSpace usedSpace,
            SnapshotUsages snapshotUsages,
            ReinstalledNodes reinstalledNodes,
            Reclaims reclaims,
            ServerVersion version) {
        this.reclaims = reclaims;
        this.reinstalledNodes = reinstalledNodes;
        this.version = version;
        this.inventories = inventories;
        this.usedSpace = usedSpace;
        this.snapshotUsages = snapshotUsages;
        this.caller = caller;
        this.commands = commands;
        this.credentials = credentials;
        this.views = views;
        this.liveness = liveness;
        this.measurements = measurements;
        this.polls = polls;
    }

    @POST
    @Path(AgentProtocol.JOIN)
    @Allowed(Role.JOIN)
    public AgentProtocol.Welcome join(InputStream body) {
        AgentProtocol.Join join = Bodies.fromAgent(body, AgentProtocol.Join.class);
        NodeRef node = acceptable(join);
        reinstalledNodes.makeWayFor(node);
        commands.inOwnBatch(() -> {
            Reply reply = commands.require(new AdmitNode(node), Origin.of(Actor.of(node.name())), null);
            credentials.addNode(node, join.credential());
            return reply;
        });
        return new AgentProtocol.Welcome(clusterId(), node.id());
    }

    @POST
    @Path(AgentProtocol.RECLAIM)
    @Allowed(Role.JOIN)
    public AgentProtocol.Welcome reclaim(InputStream body, @Context HttpServerRequest request) {
        AgentProtocol.Reclaim reclaim = Bodies.fromAgent(body, AgentProtocol.Reclaim.class);
        NodeRef node = acceptable(reclaim.identity());
        ClusterId cluster = requireCluster(node, reclaim.clusterId());
        reclaims.offer(
                node, reclaim.identity().credential(), request.remoteAddress().host());
        return new AgentProtocol.Welcome(cluster, node.id());
    }

    /** Authentication has done all that there is to do. */
    @POST
    @Path(AgentProtocol.ARRIVE)
    public void arrive() {}

    @POST
    @Path(AgentProtocol.HELLO)
    public AgentProtocol.Welcome hello(InputStream body) {
        AgentProtocol.Hello hello = Bodies.fromAgent(body, AgentProtocol.Hello.class);
        NodeRef node = caller.node();
        ClusterId cluster = requireCluster(node, hello.clusterId());
        version.requireCompatible(node, hello.version());
        commands.require(
                new DescribeNode(node.id(), node.name(), hello.version(), hello.zone(), hello.tags(), hello.disks()),
                caller.origin(),
                null);
        liveness.heard(node.id());
        return new AgentProtocol.Welcome(cluster, node.id());
    }

    @POST
    @Path(AgentProtocol.HEARTBEAT)
    public void heartbeat(InputStream body) {
        measurements.put(caller.node().id(), Bodies.fromAgent(body, AgentProtocol.Heartbeat.class));
        liveness.heard(caller.node().id());
    }

    @POST
    @Path(AgentProtocol.ORDERS)
    public CompletionStage<AgentProtocol.Orders> orders(InputStream body) {
        return polls.await(caller.node(), Bodies.fromAgent(body, AgentProtocol.Poll.class));
    }

    /** A refusal is not passed on: an answer that the volume has no use for is one that the agent can forget. */
    @POST
    @Path(AgentProtocol.RESULTS)
    public void result(InputStream body) {
        AgentProtocol.Result result = Bodies.fromAgent(body, AgentProtocol.Result.class);
        commands.send(
                result.target() != null
                        ? new ReportJob(result.target(), caller.node().id(), result.orderId(), result.outcome())
                        : new ReportResult(
                                result.volumeId(),
                                caller.node().id(),
                                result.orderId(),
                                result.epoch(),
                                result.outcome(),
                                result.replica()),
                caller.origin());
    }

    @POST
    @Path(AgentProtocol.FINDINGS)
    public void finding(InputStream body) {
        commands.send(
                new ReportFinding(
                        caller.node().id(),
                        Bodies.fromAgent(body, AgentProtocol.Report.class).finding()),
                caller.origin());
    }

    @POST
    @Path(AgentProtocol.INVENTORY)
    public void inventory(InputStream body) {
        Inventory inventory = Bodies.fromAgent(body, Inventory.class);
        usedSpace.put(caller.node().id(), inventory.usage());
        inventories.put(caller.node(), inventory);
        snapshotUsages.put(caller.node().id(), inventory);
    }

    private NodeRef acceptable(AgentProtocol.Join join) {
        if (join.credential().length() < MIN_CREDENTIAL_LENGTH) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The credential is too short.", "Use at least " + MIN_CREDENTIAL_LENGTH + " random characters.");
        }
        NodeRef node = new NodeRef(join.nodeId(), join.name());
        version.requireCompatible(node, join.version());
        return node;
    }

    private ClusterId requireCluster(NodeRef node, ClusterId given) {
        ClusterId cluster = clusterId();
        if (!cluster.equals(given)) {
            throw RefusalCode.WRONG_CLUSTER.exception(
                    node + " belongs to " + given + ", and this is " + cluster + ".",
                    "Point the agent at its own cluster's server.");
        }
        return cluster;
    }

    private ClusterId clusterId() {
        return views.read(Views::cluster).orElseThrow().id();
    }
}
