package dev.holdfast.api.client;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.BackupProtocol;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.api.agent.RecoveryProtocol;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.order.Finding;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The agent's side of {@link AgentProtocol}. */
public final class AgentClient {
    /** Short, because after a partition an old connection sits in TCP's back-off, and every call can be repeated on a new one. */
    private static final Duration TIMEOUT = Duration.ofSeconds(8);

    private final Http http;
    private final Map<String, String> headers;

    /** {@code token} is the agent's credential, or a join token for {@link #join}. */
    public AgentClient(URI server, String token) {
        this(Servers.of(server), token);
    }

    public AgentClient(Servers servers, String token) {
        this(servers, token, null);
    }

    public AgentClient(Servers servers, String token, @Nullable UUID instance) {
        this.http = new Http(servers, token, TIMEOUT);
        this.headers = instance == null ? Map.of() : Map.of(AgentProtocol.INSTANCE, instance.toString());
    }

    public void arrive() {
        post(AgentProtocol.ARRIVE, Map.of(), 0);
    }

    public AgentProtocol.Welcome reclaim(AgentProtocol.Reclaim request) {
        return Json.read(post(AgentProtocol.RECLAIM, request, 0), AgentProtocol.Welcome.class);
    }

    public AgentProtocol.Welcome join(AgentProtocol.Join join) {
        return Json.read(post(AgentProtocol.JOIN, join, 0), AgentProtocol.Welcome.class);
    }

    public AgentProtocol.Welcome hello(AgentProtocol.Hello hello) {
        return Json.read(post(AgentProtocol.HELLO, hello, 0), AgentProtocol.Welcome.class);
    }

    public void heartbeat(AgentProtocol.Heartbeat heartbeat) {
        post(AgentProtocol.HEARTBEAT, heartbeat, 0);
    }

    public AgentProtocol.Orders poll(AgentProtocol.Poll poll) {
        return Json.read(post(AgentProtocol.ORDERS, poll, poll.waitSeconds()), AgentProtocol.Orders.class);
    }

    public void answer(AgentProtocol.Result result) {
        post(AgentProtocol.RESULTS, result, 0);
    }

    public void report(Finding finding) {
        post(AgentProtocol.FINDINGS, new AgentProtocol.Report(finding), 0);
    }

    public void report(Inventory inventory) {
        post(AgentProtocol.INVENTORY, inventory, 0);
    }

    public AgentProtocol.IoPolicy report(AgentProtocol.IoReport report) {
        return Json.read(post(AgentProtocol.IO, report, 0), AgentProtocol.IoPolicy.class);
    }

    public RecoveryProtocol.Notes notes(RecoveryProtocol.Ask ask) {
        return Json.read(post(RecoveryProtocol.NOTES, ask, 0), RecoveryProtocol.Notes.class);
    }

    public void survey(RecoveryProtocol.Survey part) {
        post(RecoveryProtocol.SURVEY, part, 0);
    }

    public void comeBack(RecoveryProtocol.Return request) {
        post(RecoveryProtocol.RETURN, request, 0);
    }

    private byte[] post(String path, Object body, int waitSeconds) {
        return http.call("POST", path, body, headers, Duration.ofSeconds(waitSeconds));
    }

    public NodeProtocol.Orders poll(NodeProtocol.Poll poll) {
        return Json.read(post(NodeProtocol.ORDERS, poll, poll.waitSeconds()), NodeProtocol.Orders.class);
    }

    public void answer(NodeProtocol.Result result) {
        post(NodeProtocol.RESULTS, result, 0);
    }

    public void report(NodeReport report) {
        post(NodeProtocol.REPORT, report, 0);
    }

    public NodeProtocol.RingSecrets share(NodeProtocol.RingSecrets offered) {
        return Json.read(post(NodeProtocol.RING_SECRETS, offered, 0), NodeProtocol.RingSecrets.class);
    }

    public BackupProtocol.Access access(BackupProtocol.Ask ask) {
        return Json.read(post(BackupProtocol.ACCESS, ask, 0), BackupProtocol.Access.class);
    }

    public KeyProtocol.Answer nbdKey(KeyProtocol.Ask ask) {
        return Json.read(post(KeyProtocol.NBD_KEY, ask, 0), KeyProtocol.Answer.class);
    }

    /** Fails unless the server is ready. It takes no credential. */
    public void requireReady() {
        http.call("GET", "/q/health/ready", null, Map.of(), Duration.ZERO);
    }
}
