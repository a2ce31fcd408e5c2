package dev.holdfast.server.runtime.recovery;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.Lineage;
import dev.holdfast.server.peers.Hearsay;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Judges a node by the last event that it acted on. If the log lacks that, the log is held. But a node that a recovery
 * went on without says nothing new about the log, so it alone waits, for a recovery of its own.
 */
@Singleton
public final class Latecomers {
    /** How a node stands to the log. */
    public enum Verdict {
        CURRENT,
        /** A recovery has adopted just what it had. It has yet to hear so. */
        ADOPTED,
        WAITING
    }

    private final Lineage lineage;
    private final EventLog log;
    private final ViewReader views;
    private final WaitingNodes waiting;

    Latecomers(Lineage lineage, EventLog log, ViewReader views, Hearsay hearsay) {
        this.waiting = new WaitingNodes(listener -> hearsay.on("latecomer", WaitingNodes.News.class, listener));
        this.lineage = lineage;
        this.log = log;
        this.views = views;
    }

    /** One at a time with {@link #forget}, so that no verdict from before a recovery takes effect after it. */
    public synchronized Verdict judge(NodeRef node, AgentProtocol.@Nullable LogMark mark) {
        if (lineage.isHeld()) {
            return Verdict.WAITING;
        }
        ClusterRecovered last = lineage.latest().map(Lineage.Latest::event).orElse(null);
        boolean known = mark == null || log.holds(mark.position(), mark.eventId());
        boolean stranger = last != null && !isMember(node);
        if (known && !stranger) {
            waiting.remove(node, lineage.generation());
            return Verdict.CURRENT;
        } else if (last != null
                && mark != null
                && last.nodes().contains(new RecoveryEvent.Heard(node, mark.eventId()))) {
            return Verdict.ADOPTED;
        } else if (last != null && (stranger || last.without().contains(node))) {
            waiting.add(node, lineage.generation());
        } else {
            lineage.hold(node + " has acted on an event that the log lacks.", lineage.generation());
        }
        return Verdict.WAITING;
    }

    /** Why the node has to wait, if it does. */
    public Optional<String> reasonFor(NodeId node) {
        return waiting.find(node, lineage.generation()).map(Latecomers::reason);
    }

    /** Why a recovery is pending, if one is. */
    public Optional<String> reason() {
        return lineage.held()
                .map(Lineage.Hold::reason)
                .or(() -> waiting.any(lineage.generation()).map(Latecomers::reason));
    }

    synchronized void forget() {
        waiting.clear();
    }

    private boolean isMember(NodeRef node) {
        Function<Views, Boolean> member = now -> now.cluster()
                .flatMap(cluster -> cluster.state().member(node.id()))
                .isPresent();
        return views.peek(member) || views.read(member);
    }

    private static String reason(NodeRef node) {
        return node + " had no part in the last recovery, and is back with records that the log lacks.";
    }
}
