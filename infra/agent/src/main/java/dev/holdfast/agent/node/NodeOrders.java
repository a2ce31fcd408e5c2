package dev.holdfast.agent.node;

import dev.holdfast.agent.recovery.RecoveryLink;
import dev.holdfast.agent.release.ReleaseOrders;
import dev.holdfast.agent.ring.RingDriver;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes the orders about the node as a whole to their answers. The ring's and the releases' each have a queue, in which
 * one order runs at a time, and passing trouble is tried again for as long as the server lists the order.
 */
public final class NodeOrders {
    private static final int POLL_SECONDS = 10;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);
    private static final Duration REPORT_PAUSE = Duration.ofSeconds(2);

    private final ClusterId cluster;
    private final NodeId node;
    private final AgentClient server;
    private final LastEvent lastEvent;
    private final RecoveryLink recovery;
    private final @Nullable RingDriver ring;
    private final @Nullable ReleaseOrders releases;
    private final Executor ringQueue = Threads.pool("ring", 1);
    private final Executor releaseQueue = Threads.pool("release", 1);
    private volatile Set<OrderId> open = Set.of();
    private volatile boolean resumed;

    public NodeOrders(
            ClusterId cluster,
            NodeId node,
            AgentClient server,
            LastEvent lastEvent,
            RecoveryLink recovery,
            @Nullable RingDriver ring,
            @Nullable ReleaseOrders releases) {
        this.cluster = cluster;
        this.node = node;
        this.server = server;
        this.lastEvent = lastEvent;
        this.recovery = recovery;
        this.ring = ring;
        this.releases = releases;
    }

    /** An agent that manages neither a ring nor releases only says so, in case its last run did. */
    public void start() {
        if (ring == null && releases == null) {
            Threads.spare().execute(() -> {
                try {
                    report();
                } catch (RuntimeException e) {
                    // The server is away, which the link reports. Uncaught, this would end the agent.
                }
            });
        } else {
            Threads.repeat("node report", REPORT_PAUSE, this::report);
            Threads.repeat("node orders", Duration.ZERO, this::poll);
        }
    }

    /** One at a time, or a slow look could overwrite a newer one. */
    private synchronized void report() {
        server.report(new NodeReport(ring == null ? null : ring.report(), releases == null ? null : releases.report()));
    }

    private void poll() {
        Set<OrderId> known = open;
        List<NodeProtocol.Delivery> listed;
        try {
            listed = server.poll(new NodeProtocol.Poll(List.copyOf(known), lastEvent.get(), resumed ? POLL_SECONDS : 0))
                    .orders();
        } catch (RuntimeException e) {
            Threads.pause(RETRY_PAUSE);
            throw e;
        }
        if (!resumed) {
            resumed = true;
            resume(listed);
        }
        open = listed.stream().map(NodeProtocol.Delivery::id).collect(Collectors.toSet());
        listed.stream()
                .filter(delivery -> !known.contains(delivery.id()))
                .forEach(delivery -> (delivery.order() instanceof NodeOrder.OnRing ? ringQueue : releaseQueue)
                        .execute(() -> pursue(delivery)));
    }

    /** A voter that has missed a change is started by its order, since its old file would bring removed nodes back in touch. */
    private void resume(List<NodeProtocol.Delivery> listed) {
        if (ring != null
                && listed.stream()
                        .map(NodeProtocol.Delivery::order)
                        .noneMatch(
                                order -> order instanceof NodeOrder.WriteRing || order instanceof NodeOrder.RunRing)) {
            try {
                ring.resume();
            } catch (IOException e) {
                Log.info("The ring's daemons could not be started: " + Log.describe(e));
            }
        }
    }

    private void pursue(NodeProtocol.Delivery delivery) {
        String name = delivery.order().getClass().getSimpleName() + " " + delivery.id();
        Log.Once trouble = new Log.Once();
        NodeOutcome outcome = null;
        while (open.contains(delivery.id())) {
            try {
                if (outcome == null) {
                    outcome = carryOut(delivery);
                    Log.info(delivery.operationId(), name + ": " + outcome);
                }
                report();
                server.answer(new NodeProtocol.Result(delivery.id(), outcome));
                return;
            } catch (IOException | RuntimeException e) {
                trouble.info(delivery.operationId(), name + " is held up: " + Log.describe(e));
                Threads.pause(RETRY_PAUSE);
            }
        }
    }

    private NodeOutcome carryOut(NodeProtocol.Delivery delivery) throws IOException {
        if (!delivery.clusterId().equals(cluster) || !delivery.nodeId().equals(node)) {
            return new NodeOutcome.Failed("The order is for %s of %s, and this is %s of %s."
                    .formatted(delivery.nodeId(), delivery.clusterId(), node, cluster));
        }
        recovery.catchUp();
        lastEvent.advanceTo(delivery.issuedBy());
        try {
            if (delivery.order() instanceof NodeOrder.OnRing order) {
                return ring == null
                        ? new NodeOutcome.Failed("Its agent runs without --ring.")
                        : ring.carryOut(order, () -> open.contains(delivery.id()));
            }
            return releases == null
                    ? new NodeOutcome.Failed("Its agent runs without --releases.")
                    : releases.carryOut(delivery.id(), (NodeOrder.OnRelease) delivery.order());
        } catch (UnusableException e) {
            return new NodeOutcome.Failed(Log.describe(e));
        }
    }
}
