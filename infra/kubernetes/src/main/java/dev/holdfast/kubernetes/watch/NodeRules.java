package dev.holdfast.kubernetes.watch;

import dev.holdfast.commands.value.Tag;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What to do about one member, given its Node. A cached view may ask for a failover or a removal, but only a fresh read gets one. */
final class NodeRules {
    enum Action {
        REMEMBER,
        SET_ZONE,
        CORDON,
        UNCORDON,
        FAIL_OVER,
        ALERT,
        REMOVE
    }

    /**
     * What Holdfast and the watch's state say of the member.
     *
     * @param seen whether it has ever had a Node; one that has not may be a machine outside Kubernetes
     * @param cordonedByWatch the watch lifts only its own cordon
     * @param graceIsOver whether its Node, if that is missing, has been for long enough
     */
    record Member(
            @Nullable Tag zone,
            boolean cordoned,
            boolean hasAttachments,
            boolean seen,
            boolean cordonedByWatch,
            boolean zonedByWatch,
            boolean graceIsOver) {}

    private NodeRules() {}

    /** The actions, in the order in which they are to be done, and the Node that they rest on. */
    record Decision(Optional<NodeFacts> node, Set<Action> actions) {}

    static Decision decide(Member member, Optional<NodeFacts> cached, Supplier<Optional<NodeFacts>> fresh) {
        Optional<NodeFacts> node =
                cached.isEmpty() || actions(member, cached).contains(Action.FAIL_OVER) ? fresh.get() : cached;
        return new Decision(node, actions(member, node));
    }

    private static Set<Action> actions(Member member, Optional<NodeFacts> found) {
        Set<Action> actions = EnumSet.noneOf(Action.class);
        BiConsumer<Action, Boolean> when = (action, holds) -> {
            if (holds) {
                actions.add(action);
            }
        };
        found.ifPresentOrElse(
                node -> {
                    boolean closed = node.unschedulable() || node.outOfService();
                    when.accept(Action.REMEMBER, !member.seen());
                    when.accept(
                            Action.SET_ZONE,
                            node.zone() == null
                                    ? member.zonedByWatch()
                                    : !node.zone().equals(member.zone()));
                    when.accept(Action.CORDON, closed && !member.cordoned());
                    when.accept(Action.UNCORDON, !closed && member.cordonedByWatch());
                    when.accept(Action.FAIL_OVER, node.outOfService() && member.hasAttachments());
                },
                () -> {
                    actions.add(Action.ALERT);
                    when.accept(Action.CORDON, member.seen() && !member.cordoned());
                    when.accept(Action.REMOVE, member.seen() && member.graceIsOver());
                });
        return actions;
    }
}
