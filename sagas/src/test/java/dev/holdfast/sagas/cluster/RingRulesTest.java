package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.AdoptRing;
import dev.holdfast.commands.ClusterCommand.GiveSeat;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.NodeName;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RingRulesTest {
    private final Story story = new Story(2);
    private final Ids ids = story.ids;
    private final List<Event> log = story.log;
    private final NodeRef a = story.nodes.get(0);
    private final NodeRef b = story.nodes.get(1);

    @Test
    void anAdoptionTellsEachVoterItsRingAndOrdersNoChange() {
        adopt(a, b);

        assertThat(story.state().works()).isEmpty();
        assertThat(story.state().orders())
                .extracting(open -> open.issued().node())
                .containsExactly(a, b);
        assertThat(story.state().orders()).allMatch(open -> open.issued().order() instanceof NodeOrder.CheckRing);
    }

    @Test
    void aNodeWhosePacemakerCannotBeStoppedKeepsItsVote() {
        adopt(a, b);
        story.send(new RemoveNode(a.id(), List.of(), false, null, List.of(a.id(), b.id())));

        OperationEnded ended = finishFailing(order -> order instanceof NodeOrder.StandDown);

        assertThat(ended.state()).isEqualTo(OperationState.FAILED);
        assertThat(ended.reason().detail()).isEqualTo("node-1: No.");
        assertThat(log).noneMatch(RingChanged.class::isInstance);
    }

    @Test
    void aJoinWhosePacemakerDoesNotRunKeepsTheSeatAndIsNoSuccess() {
        adopt(a);
        story.send(new GiveSeat(b.id(), List.of("b")));

        OperationEnded ended = finishFailing(order -> order instanceof NodeOrder.RunRing run && run.purge());

        assertThat(ended.state()).isEqualTo(OperationState.FAILED);
        assertThat(ended.reason().detail()).contains("node-2 has its seat", "No.");
        assertThat(story.state().votes(b.id())).isTrue();
    }

    @Test
    void aJoinerThatDoesNotStartLosesItsSeatOnEveryVoterBeforeItIsWiped() {
        adopt(a);
        story.send(new GiveSeat(b.id(), List.of("b")));

        OperationEnded ended = finishFailing(order -> order instanceof NodeOrder.JoinRing);

        assertThat(ended.state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(story.state().votes(b.id())).isFalse();
        assertThat(log)
                .filteredOn(StepStarted.class::isInstance)
                .map(event -> ((StepStarted) event).step())
                .containsExactly(
                        Step.CHECK_RING,
                        Step.WRITE_RING,
                        Step.RELOAD_RING,
                        Step.START_VOTER,
                        Step.WRITE_RING,
                        Step.RELOAD_RING,
                        Step.WIPE_LEAVER,
                        Step.CONFIRM_RING);
    }

    @Test
    void theOnlyVoterCanBeAskedToLeaveOnlyForASuccessorAndKeepsItsVoteUntilThatHasOne() {
        adopt(a);
        List<NodeId> up = List.of(a.id(), b.id());

        assertThat(story.send(new RemoveNode(a.id(), List.of(), false, null, up)))
                .isInstanceOf(Reply.Refused.class);
        assertThat(story.send(new RemoveNode(a.id(), List.of(), false, b, up))).isInstanceOf(Reply.Accepted.class);
        advance();
        advance();

        assertThat(story.state().works()).extracting(ClusterOperation::step).containsExactly(Step.AWAIT_TURN);
        assertThat(story.state().votes(a.id())).isTrue();
    }

    @Test
    void aVoterThatIsDownThroughARemovalIsLeftAnOrderToCatchUp() {
        NodeRef down = new NodeRef(NodeId.next(ids), new NodeName("down"));
        story.send(new AdmitNode(down));
        adopt(a, b, down);
        story.send(new RemoveNode(a.id(), List.of(), false, null, List.of(a.id(), b.id())));

        assertThat(finishFailing(order -> false).state()).isEqualTo(OperationState.SUCCEEDED);

        assertThat(story.state().orders())
                .extracting(open -> open.issued().node(), open -> open.issued().order())
                .containsExactly(
                        tuple(down, new NodeOrder.RunRing(story.state().ring().config(), true)));
    }

    private void adopt(NodeRef... voters) {
        story.send(new AdoptRing(new RingConfig(
                "site",
                1,
                IntStream.range(0, voters.length)
                        .mapToObj(i -> new RingSeat(
                                i + 1, voters[i].toString(), List.of(voters[i].toString()), voters[i].id()))
                        .toList())));
    }

    private OperationEnded finishFailing(Predicate<NodeOrder> failing) {
        for (int step = 0; step < 20 && !story.state().works().isEmpty(); step++) {
            for (ClusterState.OpenOrder open : story.state().orders()) {
                if (!List.of(a, b).contains(open.issued().node())) {
                    continue;
                }
                NodeOrder order = open.issued().order();
                NodeOutcome done = order instanceof NodeOrder.CheckRing
                        ? new NodeOutcome.RingSeen(true, 1)
                        : new NodeOutcome.Done();
                story.send(new ReportNodeResult(
                        open.issued().node().id(),
                        open.issued().orderId(),
                        failing.test(order) ? new NodeOutcome.Failed("No.") : done));
            }
            advance();
        }
        return (OperationEnded) log.get(log.size() - 1);
    }

    private void advance() {
        ClusterOperation work = story.state().works().get(0);
        story.proposals(work.id(), story.up(0, 1)).forEach(story::send);
    }
}
