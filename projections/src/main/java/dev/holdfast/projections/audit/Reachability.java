package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Which nodes answered at each point of a trail, and when no server did, for a reader that otherwise takes only one volume's events. */
final class Reachability {
    private final Deque<Logged> ahead = new ArrayDeque<>();
    private final Map<String, NodeView> nodes = new HashMap<>();
    private final Map<NodeId, Instant> since = new HashMap<>();

    Reachability(Trail trail, long upTo) {
        trail.scan(Search.REACHABILITY, upTo, ahead::add);
    }

    /** {@code each} is told of every change, once that has been taken in. */
    void advanceTo(long position, Consumer<Logged> each) {
        while (!ahead.isEmpty() && ahead.element().position() <= position) {
            Logged logged = ahead.remove();
            if (logged.event() instanceof ControlPlaneOutage) {
                each.accept(logged);
                continue;
            }
            NodeView node = nodes.compute(logged.aggregateId(), (unused, before) -> NodeView.fold(before, logged));
            since.compute(node.node().id(), (unused, before) -> node.awaySince());
            if (logged.event() instanceof NodeEvent.ReachabilityChanged) {
                each.accept(logged);
            }
        }
    }

    /** It changes as this advances. */
    UnreachableNodes unreachable() {
        return new UnreachableNodes(since);
    }
}
