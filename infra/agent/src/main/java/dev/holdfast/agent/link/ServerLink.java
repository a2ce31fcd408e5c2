package dev.holdfast.agent.link;

import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.store.NodeIdentity;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.client.Servers;
import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.refusal.RefusalCode;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls to the control plane. Its absence is waited out for ever; its refusal of this node ends the agent. */
public final class ServerLink {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);
    private static final int POLL_SECONDS = 10;

    private final Servers server;
    private final NodeIdentity identity;
    private final AgentClient client;
    private final Runnable removed;
    private final Log.Once trouble = new Log.Once();
    private Map.@Nullable Entry<String, AgentClient> lastJoiner;

    /** {@code removed} is run when the server says that the node is no member any more. */
    public ServerLink(Servers server, NodeIdentity identity, UUID instance, Runnable removed) {
        this.removed = removed;
        this.server = server;
        this.identity = identity;
        this.client = new AgentClient(server, identity.credential(), instance);
    }

    public AgentClient client() {
        return client;
    }

    public ClusterId join(JoinTokenSource source, String version) {
        return withToken(source, "let this node join", joiner -> joiner.join(request(version)));
    }

    /** Offers disks that are stamped for a member, and returns once an admin has confirmed that this agent is that member. */
    public ClusterId reclaim(ClusterId stamped, JoinTokenSource source, String version) {
        return withToken(
                source,
                "accept a disk that belongs to " + identity.nodeId() + " of " + stamped
                        + " from this new agent, so it was left as it is",
                joiner -> joiner.reclaim(new AgentProtocol.Reclaim(stamped, request(version))));
    }

    /**
     * Makes sure that no other agent runs as this node, before anything is touched that the two could share. If the server
     * cannot say now, the first call that it answers does.
     */
    public void arrive() {
        while (true) {
            try {
                client.arrive();
                return;
            } catch (ProblemException e) {
                if (e.problem().is(RefusalCode.DUPLICATE_AGENT)) {
                    throw new UnusableException(Log.describe(e), e);
                } else if (!e.problem().is(RefusalCode.CLUSTER_BUSY)) {
                    return;
                }
                trouble.info("Waiting for the server: " + Log.describe(e));
                Threads.pause(RETRY_PAUSE);
            } catch (UncheckedIOException e) {
                return;
            }
        }
    }

    private ClusterId withToken(
            JoinTokenSource source, String what, Function<AgentClient, AgentProtocol.Welcome> call) {
        return persist(
                        what,
                        () -> call.apply(clientFor(source)),
                        problem -> !problem.retryable() && !problem.is(RefusalCode.CONFIRMATION_REQUIRED))
                .clusterId();
    }

    /** The token is read each time, as its file may be renewed. A client has threads of its own, so one is not made for every try. */
    private synchronized AgentClient clientFor(JoinTokenSource source) {
        String token = source.read();
        if (lastJoiner == null || !lastJoiner.getKey().equals(token)) {
            lastJoiner = Map.entry(token, new AgentClient(server, token));
        }
        return lastJoiner.getValue();
    }

    private AgentProtocol.Join request(String version) {
        return new AgentProtocol.Join(identity.nodeId(), identity.name(), identity.credential(), version);
    }

    /** Offers the node's credential to a server that has lost it.  */
    public void comeBack(ClusterId cluster, JoinTokenSource source, String version) {
        clientFor(source).comeBack(new RecoveryProtocol.Return(cluster, request(version)));
    }

    public void hello(AgentProtocol.Hello hello) {
        AgentProtocol.Welcome welcome = persist(
                "accept this data directory, which is " + identity + " of cluster " + hello.clusterId(),
                () -> client.hello(hello),
                problem -> !problem.retryable());
        if (!welcome.clusterId().equals(hello.clusterId()) || !welcome.nodeId().equals(identity.nodeId())) {
            throw new UnusableException(
                    "The data directory is %s of cluster %s, but %s knows it as %s of cluster %s. Use another directory or server."
                            .formatted(
                                    identity.nodeId(),
                                    hello.clusterId(),
                                    server,
                                    welcome.nodeId(),
                                    welcome.clusterId()));
        }
    }

    public AgentProtocol.Orders poll(List<OrderId> known, int rebuildMiBPerSecond, LastEvent lastEvent) {
        return persist(
                "give this node orders",
                () -> client.poll(new AgentProtocol.Poll(known, rebuildMiBPerSecond, lastEvent.get(), POLL_SECONDS)),
                problem -> problem.is(RefusalCode.UNAUTHENTICATED)
                        || problem.is(RefusalCode.WRONG_CLUSTER)
                        || problem.is(RefusalCode.DUPLICATE_AGENT));
    }

    public void heartbeat(AgentProtocol.Heartbeat heartbeat) {
        try {
            client.heartbeat(heartbeat);
        } catch (ProblemException e) {
            noticeRemoval(e);
            throw e;
        }
    }

    private void noticeRemoval(ProblemException refusal) {
        if (refusal.problem().is(RefusalCode.NODE_REMOVED)) {
            removed.run();
        }
    }

    private <T> T persist(String what, Supplier<T> call, Predicate<Problem> fatal) {
        while (true) {
            try {
                T answer = call.get();
                trouble.passed();
                return answer;
            } catch (ProblemException e) {
                noticeRemoval(e);
                if (fatal.test(e.problem())) {
                    throw new UnusableException(server + " would not " + what + ": " + Log.describe(e), e);
                }
                trouble.info("Waiting for the server: " + Log.describe(e));
            } catch (UncheckedIOException e) {
                trouble.info("Waiting for the server: " + Log.describe(e));
            }
            Threads.pause(RETRY_PAUSE);
        }
    }
}
