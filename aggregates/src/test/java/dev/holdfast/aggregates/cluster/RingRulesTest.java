package dev.holdfast.aggregates.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.AdoptRing;
import dev.holdfast.commands.ClusterCommand.Advance;
import dev.holdfast.commands.ClusterCommand.FoundCluster;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RingRulesTest {
    private final Ids ids = new Ids(new Random(1));
    private final ClusterRules rules = new ClusterRules();
    private final List<Event> log = new ArrayList<>();
    private final NodeRef a = new NodeRef(NodeId.next(ids), new NodeName("a"));
    private final NodeRef b = new NodeRef(NodeId.next(ids), new NodeName("b"));
    private Cluster cluster = rules.initial();

    RingRulesTest() {
        send(new FoundCluster(ClusterId.next(ids), Settings.DEFAULTS));
        send(new AdmitNode(a));
        send(new AdmitNode(b));
    }

    @Test
    void anAdoptionTellsEachVoterItsRingAndOrdersNoChange() {
        adopt(a, b);

        assertThat(cluster.state().works()).isEmpty();
        assertThat(cluster.state().orders())
                .extracting(open -> open.issued().node())
                .containsExactly(a, b);
        assertThat(cluster.state().orders()).allMatch(open -> open.issued().order() instanceof NodeOrder.CheckRing);
    }

    @Test
    void aNodeWhosePacemakerCannotBeStoppedKeepsItsVote() {
        adopt(a, b);
        send(new RemoveNode(a.id(), List.of(), false, null, List.of(a.id(), b.id())));

        OperationEnded ended = finishFailing(order -> order instanceof NodeOrder.StandDown);

        assertThat(ended.state()).isEqualTo(OperationState.FAILED);
        assertThat(ended.reason().detail()).isEqualTo("a: No.");
        assertThat(log).noneMatch(RingChanged.class::isInstance);
    }

    @Test
    void aJoinWhosePacemakerDoesNotRunKeepsTheSeatAndIsNoSuccess() {
        adopt(a);
        send(new GiveSeat(b.id(), List.of("b")));

        OperationEnded ended = finishFailing(order -> order instanceof NodeOrder.RunRing run && run.purge());

        assertThat(ended.state()).isEqualTo(OperationState.FAILED);
        assertThat(ended.reason().detail()).contains("b has its seat", "No.");
        assertThat(cluster.state().votes(b.id())).isTrue();
    }

    @Test
    void theOnlyVoterCanBeAskedToLeaveOnlyForASuccessorAndKeepsItsVoteUntilThatHasOne() {
        adopt(a);
        List<NodeId> up = List.of(a.id(), b.id());

        assertThat(send(new RemoveNode(a.id(), List.of(), false, null, up))).isInstanceOf(Reply.Refused.class);
        assertThat(send(new RemoveNode(a.id(), List.of(), false, b, up))).isInstanceOf(Reply.Accepted.class);
        advance();
        advance();

        assertThat(cluster.state().works()).extracting(ClusterOperation::step).containsExactly(Step.AWAIT_TURN);
        assertThat(cluster.state().votes(a.id())).isTrue();
    }

    @Test
    void aVoterThatIsDownThroughARemovalIsLeftAnOrderToCatchUp() {
        NodeRef down = new NodeRef(NodeId.next(ids), new NodeName("down"));
        send(new AdmitNode(down));
        adopt(a, b, down);
        send(new RemoveNode(a.id(), List.of(), false, null, List.of(a.id(), b.id())));

        assertThat(finishFailing(order -> false).state()).isEqualTo(OperationState.SUCCEEDED);

        assertThat(cluster.state().orders())
                .extracting(open -> open.issued().node(), open -> open.issued().order())
                .containsExactly(
                        tuple(down, new NodeOrder.RunRing(cluster.state().ring().config(), true)));
    }

    private void adopt(NodeRef... voters) {
        send(new AdoptRing(new RingConfig(
                "site",
                1,
                IntStream.range(0, voters.length)
                        .mapToObj(i -> new RingSeat(
                                i + 1, voters[i].toString(), List.of(voters[i].toString()), voters[i].id()))
                        .toList())));
    }

    private OperationEnded finishFailing(Predicate<NodeOrder> failing) {
        for (int step = 0; step < 20 && !cluster.state().works().isEmpty(); step++) {
            for (ClusterState.OpenOrder open : cluster.state().orders()) {
                if (!List.of(a, b).contains(open.issued().node())) {
                    continue;
                }
                NodeOrder order = open.issued().order();
                NodeOutcome done = order instanceof NodeOrder.CheckRing
                        ? new NodeOutcome.RingSeen(true, 1)
                        : new NodeOutcome.Done();
                send(new ReportNodeResult(
                        open.issued().node().id(),
                        open.issued().orderId(),
                        failing.test(order) ? new NodeOutcome.Failed("No.") : done));
            }
            advance();
        }
        return (OperationEnded) log.get(log.size() - 1);
    }

    private void advance() {
        ClusterOperation work = cluster.state().works().get(0);
        send(new Advance(work.id(), work.lastEvent(), List.of(a.id(), b.id())));
    }

    private Reply send(ClusterCommand command) {
        Decision decision = rules.decide(cluster, command, new Request(Origin.of(Actor.HOLDFAST), null, ids));
        for (Recorded recorded : decision.events()) {
            cluster = rules.evolve(cluster, recorded);
            log.add(recorded.event());
        }
        return decision.reply();
    }
}
