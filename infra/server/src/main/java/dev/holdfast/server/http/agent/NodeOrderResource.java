package dev.holdfast.server.http.agent;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.node.Measurements;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** The server's side of {@link NodeProtocol}. */
@Path("/")
@Allowed(Role.NODE)
public final class NodeOrderResource {
    private static final int MAX_SECRET_LENGTH = 1 << 20;

    private final Caller caller;
    private final CommandSender commands;
    private final ViewReader views;
    private final Measurements measurements;
    private final OrderPolls polls;
    private final Sql sql;

    NodeOrderResource(
            Caller caller,
            CommandSender commands,
            ViewReader views,
            Measurements measurements,
            OrderPolls polls,
            Sql sql) {
        this.caller = caller;
        this.commands = commands;
        this.views = views;
        this.measurements = measurements;
        this.polls = polls;
        this.sql = sql;
    }

    @POST
    @Path(NodeProtocol.ORDERS)
    public CompletionStage<NodeProtocol.Orders> nodeOrders(InputStream body) {
        return polls.await(caller.node(), Bodies.fromAgent(body, NodeProtocol.Poll.class));
    }

    @POST
    @Path(NodeProtocol.RESULTS)
    public void nodeResult(InputStream body) {
        NodeProtocol.Result result = Bodies.fromAgent(body, NodeProtocol.Result.class);
        commands.send(new ReportNodeResult(caller.node().id(), result.orderId(), result.outcome()), caller.origin());
    }

    @POST
    @Path(NodeProtocol.REPORT)
    public void nodeReport(InputStream body) {
        measurements.put(caller.node().id(), Bodies.fromAgent(body, NodeReport.class));
    }

    @POST
    @Path(NodeProtocol.RING_SECRETS)
    public NodeProtocol.RingSecrets ringSecrets(InputStream body) {
        NodeProtocol.RingSecrets offered = Bodies.fromAgent(body, NodeProtocol.RingSecrets.class);
        ClusterState cluster = views.read(Views::cluster).orElseThrow().state();
        if (cluster.ring() == null || !cluster.votes(caller.node().id())) {
            throw RefusalCode.FORBIDDEN.exception(
                    caller.node() + " has no seat in the ring.", "It gets the key when it has one.");
        }
        if (Stream.of(offered.key(), offered.file())
                .anyMatch(text -> text != null && (text.length() > MAX_SECRET_LENGTH || text.indexOf('\0') >= 0))) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The ring's key or file is over 1 MiB, or is not text.", "Check corosync.conf and the key file.");
        }
        return sql.query(
                        "update ring_secrets set key = coalesce(?, key), file = coalesce(?, file) returning key, file",
                        row -> new NodeProtocol.RingSecrets(row.getString(1), row.getString(2)),
                        offered.key(),
                        offered.file())
                .get(0);
    }
}
