package dev.holdfast.sagas.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.flow.Option;
import dev.holdfast.sagas.flow.Steps;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a change of the ring has to wait for, in words. */
public final class RingObstacles {
    /** For a step that is one order to each of some nodes. It does not wait for those that are away. */
    public static final Option<ClusterRun> ANSWERED = Steps.until(RingObstacles::unanswered);

    private RingObstacles() {}

    private static List<String> unanswered(ClusterRun run) {
        return run.state().awaited(run.operation()).stream()
                .filter(node -> !run.cluster().isGone(node))
                .map(node -> node + " to finish " + TypeNames.spell(requireNonNull(run.step())))
                .toList();
    }

    /** What a member waits for before it gets a seat. */
    static Optional<String> toJoining(ClusterSnapshot cluster, Ring ring, NodeRef node) {
        Optional<String> failed = ring.joinFailureOf(node.id());
        RingReport report = cluster.ringOf(node).orElse(null);
        if (failed.isPresent()) {
            return Optional.of("'holdfast cluster repair', since its last try failed: " + failed.get());
        } else if (report == null) {
            return Optional.of("Its agent to run, with --ring.");
        }
        RingSeat own = ring.seatFor(node, report.addresses());
        boolean newVote = own.ringId() > ring.highestRingId();
        return Optional.ofNullable(report.problem())
                .or(() -> unreadable(cluster))
                .or(() -> unattended(cluster, node)
                        .filter(seat -> newVote)
                        .map(seat -> "An agent on " + seat.label() + ", or its corosync to stop."))
                .or(() -> ring.objectionTo(own, cluster.up()));
    }

    /** What a node waits for before it gives up its vote. One that is up keeps it until its successor has one. */
    static List<String> toLeaving(ClusterSnapshot cluster, NodeRemovalRequested removal) {
        ClusterState state = cluster.state();
        NodeRef node = removal.node();
        List<String> obstacles = Stream.of(
                        state.ringHolder().map(other -> "its turn at the ring, after " + other.id()),
                        Optional.ofNullable(removal.successor())
                                .filter(successor -> state.members().contains(successor)
                                        && !state.votes(successor.id())
                                        && state.removalOf(successor.id()).isEmpty()
                                        && !cluster.isGone(successor)
                                        && cluster.up().contains(node.id()))
                                .map(successor -> successor + " to have a seat in the ring"),
                        unattended(cluster, node)
                                .map(seat -> "an agent on " + seat.label() + ", or its corosync to stop"))
                .flatMap(Optional::stream)
                .toList();
        // Each of those changes the arithmetic as it passes.
        return obstacles.isEmpty()
                ? state.objectionToRemoving(node, cluster.up())
                        .map(objection -> List.of("a quorum (" + objection + ")"))
                        .orElse(List.of())
                : obstacles;
    }

    /** A file that some voter cannot read, which stops any change before it begins. */
    static Optional<String> unreadable(ClusterSnapshot cluster) {
        return cluster.voters()
                .flatMap(node ->
                        node.ring().map(RingReport::problem).map(problem -> node.node() + ": " + problem).stream())
                .findFirst();
    }

    /** Another voter that runs in the ring without an agent. It would keep the old nodelist, and so disagree about who belongs. */
    private static Optional<RingSeat> unattended(ClusterSnapshot cluster, NodeRef node) {
        return Optional.ofNullable(cluster.state().ring()).stream()
                .flatMap(ring -> ring.config().seats().stream())
                .filter(seat -> cluster.partition().contains(seat.ringId())
                        && !seat.heldBy(node.id())
                        && cluster.reachable().stream().noneMatch(seat::heldBy))
                .findFirst();
    }
}
