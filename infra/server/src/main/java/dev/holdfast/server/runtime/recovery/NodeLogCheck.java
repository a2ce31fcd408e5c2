package dev.holdfast.server.runtime.recovery;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.peers.SharedHeartbeats;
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
public final class NodeLogCheck {
    /** How a node stands to the log. */
    public enum Verdict {
        CURRENT,
        /** A recovery has adopted just what it had. It has yet to hear so. */
        ADOPTED,
        WAITING
    }

    private final RecoveryState recoveryState;
    private final EventLog log;
    private final ViewReader views;
    private final WaitingNodes waiting;

    NodeLogCheck(RecoveryState recoveryState, EventLog log, ViewReader views, SharedHeartbeats sharedHeartbeats) {
        this.waiting =
                new WaitingNodes(listener -> sharedHeartbeats.on("latecomer", WaitingNodes.News.class, listener));
        this.recoveryState = recoveryState;
        this.log = log;
        this.views = views;
    }

    /** One at a time with {@link #forget}, so that no verdict from before a recovery takes effect after it. */
    public synchronized Verdict judge(NodeRef node, AgentProtocol.@Nullable LogMark mark) {
        if (recoveryState.isHeld()) {
            return Verdict.WAITING;
        }
        ClusterRecovered last =
                recoveryState.latest().map(RecoveryState.Latest::event).orElse(null);
        boolean known = mark == null || log.holds(mark.position(), mark.eventId());
        boolean stranger = last != null && !isMember(node);
        if (known && !stranger) {
            waiting.remove(node, recoveryState.generation());
            return Verdict.CURRENT;
        } else if (last != null
                && mark != null
                && last.nodes().contains(new RecoveryEvent.Heard(node, mark.eventId()))) {
            return Verdict.ADOPTED;
        } else if (last != null && (stranger || last.without().contains(node))) {
            waiting.add(node, recoveryState.generation());
        } else {
            recoveryState.hold(node + " has acted on an event that the log lacks.", recoveryState.generation());
        }
        return Verdict.WAITING;
    }

    /** Why the node has to wait, if it does. */
    public Optional<String> reasonFor(NodeId node) {
        return waiting.find(node, recoveryState.generation()).map(NodeLogCheck::reason);
    }

    /** Why a recovery is pending, if one is. */
    public Optional<String> reason() {
        return recoveryState
                .held()
                .map(RecoveryState.Hold::reason)
                .or(() -> waiting.any(recoveryState.generation()).map(NodeLogCheck::reason));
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
