package dev.holdfast.sagas.membership;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import java.util.List;
import java.util.Optional;

/** Proposes the work on the membership that nobody asks for. */
public final class MembershipPlanner {
    private MembershipPlanner() {}

    public static void plan(ClusterSnapshot cluster, Moves moves) {
        seatNewcomers(cluster, moves);
        // A request that was decided on an old view can still give a removed node an order.
        cluster.owed().stream()
                .filter(owed -> cluster.state().removed().contains(owed.node().id()))
                .forEach(owed -> moves.send(
                        new LeaveNode(owed.volumeId(), owed.node(), false, true), Origin.of(Actor.HOLDFAST)));
    }

    /** One at a time. */
    private static void seatNewcomers(ClusterSnapshot cluster, Moves moves) {
        ClusterState state = cluster.state();
        Ring ring = state.ring();
        if (ring == null || state.installation().state() != InstallationState.ACTIVE) {
            return;
        }
        boolean free = state.ringHolder().isEmpty();
        for (NodeRef node : state.members()) {
            if (!state.votes(node.id()) && state.removalOf(node.id()).isEmpty()) {
                Optional<String> obstacle = RingObstacles.toJoining(cluster, ring, node);
                if (obstacle.isEmpty() && free) {
                    List<String> addresses = cluster.ringOf(node).orElseThrow().addresses();
                    moves.send(new GiveSeat(node.id(), addresses), Origin.of(Actor.HOLDFAST));
                    free = false;
                }
                moves.waitOn(node.id(), obstacle.orElse("Its turn at the ring."));
            }
        }
    }
}
