package dev.holdfast.server.agent;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.auth.Allowed;
import dev.holdfast.server.auth.Caller;
import dev.holdfast.server.auth.Role;
import dev.holdfast.server.axon.Commands;
import dev.holdfast.server.http.Bodies;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.view.Signals;
import dev.holdfast.server.view.ViewReader;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The server's side of {@link NodeProtocol}. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
@Blocking
public final class NodeOrderResource {
    private static final int MAX_SECRET_LENGTH = 1 << 20;

    private final Caller caller;
    private final Commands commands;
    private final ViewReader views;
    private final Signals signals;
    private final Measurements measurements;
    private final OrderPolls polls;
    private final EventLog log;
    private final Sql sql;

    NodeOrderResource(
            Caller caller,
            Commands commands,
            ViewReader views,
            Signals signals,
            Measurements measurements,
            OrderPolls polls,
            EventLog log,
            Sql sql) {
        this.caller = caller;
        this.commands = commands;
        this.views = views;
        this.signals = signals;
        this.measurements = measurements;
        this.polls = polls;
        this.log = log;
        this.sql = sql;
    }

    /** It also answers when an order has gone, so that the agent stops working on it. */
    @POST
    @Path(NodeProtocol.ORDERS)
    @Allowed(Role.NODE)
    public CompletionStage<NodeProtocol.Orders> nodeOrders(InputStream body) {
        NodeProtocol.Poll poll = Bodies.fromAgent(body, NodeProtocol.Poll.class);
        NodeRef node = caller.node();
        polls.requireLogHolds(node, poll.lastActedOn());
        return signals.nodeOrders()
                .until(
                        node.id(),
                        Duration.ofSeconds(Math.min(poll.waitSeconds(), AgentProtocol.MAX_WAIT_SECONDS)),
                        () -> open(node),
                        open -> !open.orders().stream()
                                .map(NodeProtocol.Delivery::id)
                                .collect(Collectors.toSet())
                                .equals(Set.copyOf(poll.known())));
    }

    @POST
    @Path(NodeProtocol.RESULTS)
    @Allowed(Role.NODE)
    public void nodeResult(InputStream body) {
        NodeProtocol.Result result = Bodies.fromAgent(body, NodeProtocol.Result.class);
        commands.send(new ReportNodeResult(caller.node().id(), result.orderId(), result.outcome()), caller.origin());
    }

    @POST
    @Path(NodeProtocol.REPORT)
    @Allowed(Role.NODE)
    public void nodeReport(InputStream body) {
        measurements.put(caller.node().id(), Bodies.fromAgent(body, NodeReport.class));
    }

    @POST
    @Path(NodeProtocol.RING_SECRETS)
    @Allowed(Role.NODE)
    public NodeProtocol.RingSecrets ringSecrets(InputStream body) {
        NodeProtocol.RingSecrets offered = Bodies.fromAgent(body, NodeProtocol.RingSecrets.class);
        ClusterState cluster = views.read(Views::cluster).orElseThrow().state();
        if (cluster.ring() == null || !cluster.votes(caller.node().id())) {
            throw RefusalCode.FORBIDDEN
                    .because(caller.node() + " has no seat in the ring.", "It gets the key when it has one.")
                    .exception();
        }
        if (Stream.of(offered.key(), offered.file())
                .anyMatch(text -> text != null && (text.length() > MAX_SECRET_LENGTH || text.indexOf('\0') >= 0))) {
            throw RefusalCode.INVALID_VALUE
                    .because(
                            "The ring's key or file is over 1 MiB, or is not text.",
                            "Check corosync.conf and the key file.")
                    .exception();
        }
        return sql.query(
                        "update ring_secrets set key = coalesce(?, key), file = coalesce(?, file) returning key, file",
                        row -> new NodeProtocol.RingSecrets(row.getString(1), row.getString(2)),
                        offered.key(),
                        offered.file())
                .get(0);
    }

    /** An order is given only from views that are current, since one that has been overtaken may stop a daemon. */
    private NodeProtocol.Orders open(NodeRef node) {
        ClusterSummary cluster = views.read(Views::cluster).orElseThrow();
        return new NodeProtocol.Orders(cluster.state().orders().stream()
                .filter(open -> open.issued().node().equals(node))
                .map(open -> new NodeProtocol.Delivery(
                        open.issued().orderId(),
                        cluster.id(),
                        node.id(),
                        new AgentProtocol.LogMark(
                                log.find(open.eventId()).orElseThrow().position(), open.eventId()),
                        open.issued().order(),
                        log.operationOf(open.eventId())))
                .toList());
    }
}
