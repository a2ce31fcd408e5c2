package dev.holdfast.server.runtime.node;

import dev.holdfast.commands.NodeCommand.SetReachable;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.peers.SharedHeartbeats;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.support.Waiters;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Turns heartbeats, which are not events, into changes of reachability, which are.
 *
 * <p>Silence is counted in this server's own ticks, and a tick counts only if the database answered. So no clock of
 * another machine matters, and a restart, a frozen server or a database outage marks no node down. Nor does the loss of
 * another server, whose agents need a moment to find this one. What the others hear counts too, and the leader judges.
 */
@Singleton
public final class Liveness {
    public static final Duration TICK = Duration.ofSeconds(1);

    private static final int SILENT_TICKS = 10;
    private static final Duration STALL = Duration.ofSeconds(3);

    private final CommandSender commands;
    private final ViewReader views;
    private final Map<NodeId, Long> heardAt = new ConcurrentHashMap<>();
    private final Map<NodeId, Boolean> recorded = new ConcurrentHashMap<>();
    private final Map<NodeId, Long> heartbeats = new ConcurrentHashMap<>();
    private final Set<NodeId> turnedAway = ConcurrentHashMap.newKeySet();
    private final AtomicLong ticks = new AtomicLong();
    private volatile long listeningSince;
    private volatile Instant listeningSinceTime = Instant.now();
    private volatile long lastTickNanos = System.nanoTime();

    private final Peers peers;
    private final SharedHeartbeats sharedHeartbeats;
    private final BiConsumer<NodeId, Boolean> others;
    private volatile long departures;

    Liveness(CommandSender commands, ViewReader views, Peers peers, SharedHeartbeats sharedHeartbeats) {
        this.peers = peers;
        this.sharedHeartbeats = sharedHeartbeats;
        this.others = sharedHeartbeats.on("alive", Boolean.class, (node, unused) -> {
            note(node);
            recorded.putIfAbsent(node, false);
        });
        this.commands = commands;
        this.views = views;
    }

    public void heard(NodeId node) {
        note(node);
        others.accept(node, true);
        if (!recorded.getOrDefault(node, false)) {
            set(node, true);
        }
    }

    /** A removed node has called. It counts as heard, or a server that expects it would never be ready. */
    public void turnedAway(NodeId node) {
        turnedAway.add(node);
    }

    public int heardSinceStart() {
        return (int) Stream.concat(heardAt.keySet().stream().filter(recorded::containsKey), turnedAway.stream())
                .distinct()
                .count();
    }

    /** Whether the node calls within a few of its heartbeats from now. */
    public boolean awaitHeartbeat(NodeId node) {
        long before = heartbeats.getOrDefault(node, 0L);
        // Two, since one may have been on its way when the agent died.
        return new Waiters<NodeId>()
                        .until(node, STALL, () -> heartbeats.getOrDefault(node, 0L), count -> count > before + 1)
                        .join()
                > before + 1;
    }

    /** Empty until {@link #hasListenedLongEnough}. */
    public Optional<Instant> listeningSince() {
        return hasListenedLongEnough() ? Optional.of(listeningSinceTime) : Optional.empty();
    }

    /** Whether the server has been able to hear agents, without a break, for long enough that silence means something. */
    public boolean hasListenedLongEnough() {
        return !isStalled() && ticks.get() - listeningSince >= SILENT_TICKS;
    }

    public void tick() {
        List<NodeView> nodes = views.peek(Views::nodes);
        sharedHeartbeats.exchange();
        long departed = peers.departures();
        if (isStalled()) {
            listeningSince = ticks.get();
            listeningSinceTime = Instant.now();
        }
        departures = departed;
        lastTickNanos = System.nanoTime();
        long now = ticks.incrementAndGet();
        for (NodeView node : nodes) {
            NodeId id = node.node().id();
            boolean silent = now - heardAt.getOrDefault(id, 0L) > SILENT_TICKS;
            if (!peers.leads()) {
                recorded.computeIfPresent(id, (unused, before) -> before && node.reachable());
            } else if (silent && node.reachable() && hasListenedLongEnough()) {
                set(id, false);
            } else if (!silent && !node.reachable() && heardAt.containsKey(id)) {
                set(id, true);
            }
        }
    }

    private void note(NodeId node) {
        heardAt.put(node, ticks.get());
        heartbeats.merge(node, 1L, Long::sum);
    }

    private boolean isStalled() {
        return System.nanoTime() - lastTickNanos > STALL.toNanos()
                || peers.anyLate()
                || peers.departures() != departures;
    }

    private void set(NodeId node, boolean reachable) {
        commands.require(new SetReachable(node, reachable), Origin.of(Actor.HOLDFAST), null);
        recorded.put(node, reachable);
    }
}
