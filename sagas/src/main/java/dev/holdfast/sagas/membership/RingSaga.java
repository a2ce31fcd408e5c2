package dev.holdfast.sagas.membership;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.sagas.flow.Timeouts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Paces the changes of the ring, and gives members their seats one at a time. Each step is one order to each voter. It
 * goes on without those that are away or late, and the cluster then judges by the answers that it has.
 */
public final class RingSaga {
    private RingSaga() {}

    public static void next(ClusterSnapshot site, ClusterOperation work, Moves moves) {
        if (site.hasHeardEnough(work, work.step() == Step.STAND_DOWN ? Timeouts.STAND_DOWN : Timeouts.RING)) {
            moves.advance(work, site.up());
        }
    }

    public static void seatNewcomers(ClusterSnapshot site, Moves moves) {
        ClusterState cluster = site.cluster();
        Ring ring = cluster.ring();
        if (ring == null || cluster.installation().state() != InstallationState.ACTIVE) {
            return;
        }
        boolean free = cluster.ringHolder().isEmpty();
        for (NodeRef node : cluster.members()) {
            if (!cluster.votes(node.id()) && cluster.removalOf(node.id()).isEmpty()) {
                Optional<String> obstacle = obstacle(site, ring, node);
                if (obstacle.isEmpty() && free) {
                    moves.send(
                            new GiveSeat(
                                    node.id(),
                                    site.status(node)
                                            .flatMap(ClusterSnapshot.NodeStatus::ring)
                                            .orElseThrow()
                                            .addresses()),
                            Origin.of(Actor.HOLDFAST));
                    free = false;
                }
                moves.waitOn(node.id(), obstacle.orElse("Its turn at the ring."));
            }
        }
    }

    /** What a node waits for before it gives up its vote. One that is up keeps it until its successor has one. */
    static List<String> obstaclesToLeaving(ClusterSnapshot site, NodeRemovalRequested removal) {
        ClusterState cluster = site.cluster();
        NodeRef node = removal.node();
        List<String> obstacles = Stream.of(
                        cluster.ringHolder().map(other -> "its turn at the ring, after " + other.id()),
                        Optional.ofNullable(removal.successor())
                                .filter(successor -> cluster.members().contains(successor)
                                        && !cluster.votes(successor.id())
                                        && cluster.removalOf(successor.id()).isEmpty()
                                        && !site.isGone(successor)
                                        && site.up().contains(node.id()))
                                .map(successor -> successor + " to have a seat in the ring"),
                        unattended(site, node).map(seat -> "an agent on " + seat.label() + ", or its corosync to stop"))
                .flatMap(Optional::stream)
                .toList();
        // Each of those changes the arithmetic as it passes.
        return obstacles.isEmpty()
                ? cluster.objectionToRemoving(node, site.up()).map(objection -> "a quorum (" + objection + ")").stream()
                        .toList()
                : obstacles;
    }

    /** A file that some voter cannot read, which stops any change before it begins. */
    public static Optional<String> unreadable(ClusterSnapshot site) {
        return site.nodes().stream()
                .filter(node -> site.cluster().votes(node.node().id()))
                .flatMap(node ->
                        node.ring().map(RingReport::problem).map(problem -> node.node() + ": " + problem).stream())
                .findFirst();
    }

    private static Optional<String> obstacle(ClusterSnapshot site, Ring ring, NodeRef node) {
        Optional<String> failed = ring.joinFailureOf(node.id());
        RingReport report =
                site.status(node).flatMap(ClusterSnapshot.NodeStatus::ring).orElse(null);
        if (failed.isPresent()) {
            return Optional.of("'holdfast cluster repair', since its last try failed: " + failed.get());
        } else if (report == null) {
            return Optional.of("Its agent to run, with --ring.");
        }
        RingSeat own = ring.seatFor(node, report.addresses());
        boolean newVote = own.ringId() > ring.highestRingId();
        return Optional.ofNullable(report.problem())
                .or(() -> unreadable(site))
                .or(() -> unattended(site, node)
                        .filter(seat -> newVote)
                        .map(seat -> "An agent on " + seat.label() + ", or its corosync to stop."))
                .or(() -> ring.objectionTo(own, site.up()));
    }

    /** Another voter that runs in the ring without an agent. It would keep the old nodelist, and so disagree about who belongs. */
    private static Optional<RingSeat> unattended(ClusterSnapshot site, NodeRef node) {
        return Optional.ofNullable(site.cluster().ring()).stream()
                .flatMap(ring -> ring.config().seats().stream())
                .filter(seat -> site.partition().contains(seat.ringId())
                        && !seat.heldBy(node.id())
                        && site.reachable().stream().noneMatch(seat::heldBy))
                .findFirst();
    }
}
