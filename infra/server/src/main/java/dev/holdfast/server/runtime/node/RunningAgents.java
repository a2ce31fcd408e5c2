package dev.holdfast.server.runtime.node;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.server.peers.SharedHeartbeats;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Lets one agent at a time run as a node. A copy of a data directory has the node's credential too, and if both obeyed
 * orders, each would have only some of a replica's writes. The instance that runs is kept with the credential, so every
 * server sees it. Another takes its place only once it is silent, as after a reboot or a move of the directory.
 */
@Singleton
public final class RunningAgents {
    private static final Logger LOG = Logger.getLogger(RunningAgents.class);
    private static final Pattern INSTANCE = Pattern.compile("[0-9a-f-]{36}");

    /** Long enough for an alert to fire, since the agent that was refused has exited. */
    private static final Duration SHOWN = Duration.ofMinutes(15);

    /** A second agent that was turned away. */
    record Duplicate(String address, Instant at) {}

    private final Sql sql;
    private final ViewReader views;
    private final Liveness liveness;
    private final Map<NodeId, Duplicate> refused = new ConcurrentHashMap<>();
    private final BiConsumer<NodeId, Duplicate> others;

    RunningAgents(Sql sql, ViewReader views, Liveness liveness, SharedHeartbeats sharedHeartbeats) {
        this.sql = sql;
        this.views = views;
        this.liveness = liveness;
        this.others = sharedHeartbeats.on("duplicate", Duplicate.class, refused::put);
    }

    /** Returns if {@code instance} now runs as the node, in place of {@code recorded}. */
    public void admit(NodeRef node, @Nullable String recorded, String instance, String address) {
        if (!INSTANCE.matcher(instance).matches()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    AgentProtocol.INSTANCE + " is no UUID.", "Only an agent sends it.");
        }
        boolean held = recorded != null && isRunning(node.id());
        // An agent that has only just arrived sends no heartbeats yet. The heartbeats may also be this instance's by
        // now.
        int taken = sql.update("""
                update credentials set instance = ?, instance_since = now() where id = ? and (instance is null or instance = ?
                or (not ? and instance = ? and instance_since < now() - interval '10 seconds'))""", instance, node.id(), instance, held, Objects.requireNonNullElse(recorded, ""));
        if (taken == 0 && held) {
            throw refuse(node, address);
        } else if (taken == 0) {
            throw RefusalCode.CLUSTER_BUSY.exception(
                    "Another agent has just started as " + node + ".",
                    "This one takes its place if that stays silent.");
        }
    }

    /** Whether the node's agent is heard within a few seconds from now. It has two chances, for a busy machine's sake. */
    boolean isRunning(NodeId node) {
        return views.peek(now -> now.node(node))
                        .filter(view -> !view.reachable())
                        .isEmpty()
                && IntStream.range(0, 2).anyMatch(chance -> liveness.awaitHeartbeat(node));
    }

    Optional<Duplicate> duplicateOf(NodeId node) {
        return Optional.ofNullable(refused.get(node))
                .filter(last -> last.at().plus(SHOWN).isAfter(Instant.now()));
    }

    private RefusedException refuse(NodeRef node, String address) {
        Duplicate duplicate = new Duplicate(address, Instant.now().truncatedTo(ChronoUnit.SECONDS));
        refused.put(node.id(), duplicate);
        others.accept(node.id(), duplicate);
        LOG.warnf("A second agent with the identity of %s called from %s, and was refused.", node, address);
        return RefusalCode.DUPLICATE_AGENT.exception(
                "Another agent is running as " + node
                        + ". This data directory is a copy of its own, or its own is a copy of this.",
                "Keep one of the two. To make a new node of the other, empty its data directory and disks, and give it another name.");
    }
}
