package dev.holdfast.sagas.membership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RingObstaclesTest {
    private final Ids ids = new Ids(new Random(1));
    private final NodeRef a = node("a");
    private final NodeRef b = node("b");
    private final NodeRef c = node("c");
    private final NodeRef newcomer = node("newcomer");
    private final RingConfig ring = new RingConfig("site", 1, List.of(seat(1, a), seat(2, b), seat(3, c)));

    @Test
    void aLiveVoterWaitsForItsSuccessorsSeatAndADeadOneMakesRoomForIt() {
        var replacement = new NodeRemovalRequested(c, List.of(), true, newcomer);

        assertThat(RingObstacles.toLeaving(cluster(List.of(1, 2, 3), a, b, c, newcomer), replacement))
                .containsExactly("newcomer to have a seat in the ring");
        assertThat(RingObstacles.toLeaving(cluster(List.of(1, 2), a, b, newcomer), replacement))
                .isEmpty();
    }

    @Test
    void aVoterThatRunsWithoutItsAgentHoldsUpEveryChangeButItsOwnRemoval() {
        ClusterSnapshot cluster = cluster(List.of(1, 2, 3), a, b, newcomer);
        Moves moves = new Moves();

        MembershipPlanner.plan(cluster, moves);

        assertThat(moves.moves()).isEmpty();
        assertThat(moves.waitingOn(newcomer.id())).contains("An agent on c, or its corosync to stop.");
        assertThat(RingObstacles.toLeaving(cluster, removalOf(a)))
                .containsExactly("an agent on c, or its corosync to stop");
        assertThat(RingObstacles.toLeaving(cluster, removalOf(c))).isEmpty();
    }

    @Test
    void theFailuresToleratedAreTheFewerOfWhatTheRecordAndCorosyncAllow() {
        Quorum recorded = new Quorum(3, 3);
        assertThat(new RingSurvey(cluster(running(3, 2, true), a, b, c)).margin(recorded))
                .hasValue(1);
        assertThat(new RingSurvey(cluster(running(5, 3, true), a, b, c)).margin(recorded))
                .hasValue(0);
        assertThat(new RingSurvey(cluster(running(6, 4, false), a, b, c)).margin(recorded))
                .isEmpty();
        assertThat(new RingSurvey(cluster(running(3, 2, true), a, b, c)).margin(new Quorum(6, 3)))
                .isEmpty();
    }

    @Test
    void driftNamesOnlyTheNodesThatDiffer() {
        RingConfig other = ring.without(List.of(3)).with(seat(4, newcomer));
        ClusterSnapshot cluster =
                cluster(new RingReport.Running(new RingReport.Configured(other, false), 3, 2, true, List.of(1, 2)), a);

        assertThat(RingDrift.in(cluster))
                .extracting(RingDrift::detail)
                .containsExactly(
                        "corosync.conf is missing.",
                        "The running ring lacks c (ID 3 at c), and has newcomer (ID 4 at newcomer), which the record has not.");
    }

    private RingReport.Running running(int expectedVotes, int quorum, boolean quorate) {
        return new RingReport.Running(
                new RingReport.Configured(ring, false), expectedVotes, quorum, quorate, List.of(1, 2, 3));
    }

    private ClusterSnapshot cluster(List<Integer> online, NodeRef... reachable) {
        return cluster(new RingReport.Running(new RingReport.Configured(ring, false), 3, 2, true, online), reachable);
    }

    private ClusterSnapshot cluster(RingReport.Running running, NodeRef... reachable) {
        return new ClusterSnapshot(
                new ClusterState(
                        List.of(a, b, c, newcomer),
                        List.of(),
                        new Ring(ring, true, 3, List.of()),
                        List.of(),
                        ClusterState.EMPTY.installation(),
                        List.of(),
                        List.of(),
                        List.of()),
                null,
                Instant.EPOCH,
                Stream.of(reachable)
                        .map(node -> new ClusterSnapshot.NodeStatus(
                                node,
                                "1.0.0",
                                true,
                                NodeStanding.OPEN,
                                new NodeReport(
                                        new RingReport(
                                                List.of(node.toString()),
                                                null,
                                                null,
                                                node.equals(newcomer) ? null : running,
                                                null),
                                        null)))
                        .toList(),
                List.of(),
                List.of(),
                List.of(),
                Map.of());
    }

    private NodeRef node(String name) {
        return new NodeRef(NodeId.next(ids), new NodeName(name));
    }

    private static RingSeat seat(int ringId, NodeRef node) {
        return new RingSeat(ringId, node.toString(), List.of(node.toString()), node.id());
    }

    private static NodeRemovalRequested removalOf(NodeRef node) {
        return new NodeRemovalRequested(node, List.of(), false, null);
    }
}
