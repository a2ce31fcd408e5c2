package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.CancelClusterOperation;
import dev.holdfast.commands.ClusterCommand.FailUpgrade;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.ClusterCommand.StartUpgrade;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.ClusterCommand.Uninstall;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderIssued;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.NodeName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

final class UpgradesTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void theRemovalOfTheNodeUnderWayIsFollowedByTheGateAndNotByTheNextNode() {
        Story story = new Story(3);
        OperationId upgrade = story.upgrade();
        story.step(upgrade, story.up(0, 1, 2));
        List<NodeId> up = story.up(1, 2);
        story.finish(story.start(remove(story.nodes.get(0), up)), up);

        story.step(upgrade, up);
        story.step(upgrade, up);

        assertThat(stepOf(story, upgrade)).isEqualTo(Step.AWAIT_HEALTH);
        assertThat(story.switches()).containsExactly("node-1 to 1.1.0");
        story.finish(upgrade, up);
        assertThat(story.switches()).hasSize(3);
    }

    @Test
    void aNodeThatIsRemovedAsItsReleaseSettlesIsFollowedByTheGateToo() {
        Story story = new Story(3);
        OperationId upgrade = story.upgrade();
        IntStream.range(0, 4).forEach(unused -> story.step(upgrade, story.up(0, 1, 2)));
        assertThat(stepOf(story, upgrade)).isEqualTo(Step.SETTLE_RELEASE);
        List<NodeId> up = story.up(1, 2);
        story.finish(story.start(remove(story.nodes.get(0), up)), up);

        story.step(upgrade, up);

        assertThat(stepOf(story, upgrade)).isEqualTo(Step.AWAIT_HEALTH);
        assertThat(story.switches()).containsExactly("node-1 to 1.1.0");
    }

    @Test
    void aPauseThatTheSagaHasNotSeenStillKeepsTheNextNodeAsItIs() {
        Story story = new Story(2);
        List<NodeId> up = story.up(0, 1);
        OperationId upgrade = story.upgrade();
        story.answer(up);
        ClusterCommand stale = story.proposals(upgrade, up).get(0);
        story.send(new SteerUpgrade(upgrade, SteerUpgrade.Action.PAUSE));

        assertThat(story.send(stale)).isInstanceOf(Reply.Refused.class);
        story.step(upgrade, up);

        assertThat(stepOf(story, upgrade)).isEqualTo(Step.AWAIT_RESUME);
        assertThat(story.switches()).isEmpty();
    }

    @Test
    void aResumeWaitsForARemovalThatBeganDuringThePause() {
        Story story = new Story(3);
        List<NodeId> up = story.up(0, 1, 2);
        OperationId upgrade = story.upgrade();
        story.send(new SteerUpgrade(upgrade, SteerUpgrade.Action.PAUSE));
        story.step(upgrade, up);
        OperationId removal = story.start(remove(story.nodes.get(2), up));
        story.send(new SteerUpgrade(upgrade, SteerUpgrade.Action.RESUME));

        story.step(upgrade, up);
        assertThat(stepOf(story, upgrade)).isEqualTo(Step.AWAIT_RESUME);

        story.finish(removal, up);
        story.finish(upgrade, up);
        assertThat(story.switches()).containsExactly("node-1 to 1.1.0", "node-2 to 1.1.0");
    }

    @Test
    void aCompletedUpgradeAnswersItsRepeatButNotForANodeThatIsStillBehind() {
        Story story = new Story(2);
        OperationId upgrade = story.upgrade();
        assertThat(story.upgrade()).isEqualTo(upgrade);
        story.finish(upgrade, story.up(0, 1));
        NodeRef late = new NodeRef(NodeId.next(story.ids), new NodeName("late"));
        story.send(new AdmitNode(late));

        assertThat(story.start(start(UpgradePlan.Strategy.IN_PLACE, List.of()))).isEqualTo(upgrade);
        assertThat(story.refusalOf(start(UpgradePlan.Strategy.IN_PLACE, List.of(late)))
                        .hint())
                .startsWith("Finalise it");

        story.send(new SteerUpgrade(upgrade, SteerUpgrade.Action.FINALISE));
        assertThat(story.start(start(UpgradePlan.Strategy.IN_PLACE, List.of(late))))
                .isNotEqualTo(upgrade);
    }

    @Test
    void aRollbackThatFailedBlocksTheUninstallAndGoesOnWhenItIsRunAgain() {
        Story story = new Story(2);
        List<NodeId> up = story.up(0, 1);
        OperationId upgrade = story.upgrade();
        story.finish(upgrade, up);
        SteerUpgrade back = new SteerUpgrade(upgrade, SteerUpgrade.Action.ROLLBACK);
        OperationId first = story.start(back);
        NodeOrderIssued order = story.state().orders().get(0).issued();
        story.send(
                new ReportNodeResult(order.node().id(), order.orderId(), new NodeOutcome.Failed("It has no release.")));
        story.step(first, up);

        assertThat(story.state().works()).isEmpty();
        assertThat(story.refusalOf(new OfferUninstall("hash", "scope", NOW)).hint())
                .contains("run that again");
        assertThat(story.refusalOf(new SteerUpgrade(upgrade, SteerUpgrade.Action.FINALISE))
                        .hint())
                .contains("run that again");

        story.finish(story.start(back), up);
        assertThat(story.switches()).endsWith("node-2 to 1.0.0", "node-1 to 1.0.0");
    }

    @Test
    void aRollbackTurnsFromANodeThatDiesWhileItsEnginesAreReplacedAndStopsNoServerThere() {
        Story story = new Story(2);
        OperationId upgrade = story.upgrade();
        story.finish(upgrade, story.up(0, 1));
        OperationId rollback = story.start(new SteerUpgrade(upgrade, SteerUpgrade.Action.ROLLBACK));
        story.step(rollback, story.up(0, 1));

        story.step(rollback, story.up(0));

        assertThat(stepOf(story, rollback)).isEqualTo(Step.SWITCH_AGENT);
        story.finish(rollback, story.up(0, 1));
        assertThat(story.switches()).endsWith("node-2 to 1.0.0", "node-1 to 1.0.0", "node-2 to 1.0.0");
    }

    @Test
    void aReplacementWhoseRemovalIsCancelledPausesAndTakesThatNodeAgainOnResume() {
        Story story = new Story(2);
        List<NodeId> up = story.up(0, 1);
        NodeRef old = story.nodes.get(0);
        OperationId upgrade = story.start(start(UpgradePlan.Strategy.REPLACE, List.of(old)));
        story.send(new CancelClusterOperation(
                story.state().removalOf(old.id()).orElseThrow().id()));
        story.step(upgrade, up);
        assertThat(story.state().upgrade(upgrade).state()).isEqualTo(Upgrade.State.PAUSED);

        story.send(new SteerUpgrade(upgrade, SteerUpgrade.Action.RESUME));
        story.step(upgrade, up);
        assertThat(stepOf(story, upgrade)).isEqualTo(Step.AWAIT_HEALTH);
        story.step(upgrade, up);
        story.finish(story.state().removalOf(old.id()).orElseThrow().id(), up);
        story.finish(upgrade, up);

        assertThat(story.state().members()).containsExactly(story.nodes.get(1));
        assertThat(story.state().upgrade(upgrade).state()).isEqualTo(Upgrade.State.FINALISED);
    }

    @Property(seed = "1", tries = 150)
    void whateverIsAskedOneNodeSwitchesAtATimeNoStrayUninstallPassesAndEverythingCanEnd(@ForAll long seed) {
        Random random = new Random(seed);
        Story story = new Story(4);
        for (int i = 0; i < 80; i++) {
            act(story, random);
            ClusterState state = story.state();
            assertThat(state.orders())
                    .filteredOn(open -> open.issued().order() instanceof NodeOrder.SwitchRelease
                            || open.issued().order() instanceof NodeOrder.SettleRelease)
                    .hasSizeLessThan(2);
            assertThat(state.members()).noneMatch(node -> state.removed().contains(node.id()));
            assertThat(state.installation().state()).isEqualTo(InstallationState.ACTIVE);
        }

        List<NodeId> all = story.up(0, 1, 2, 3);
        // A rollback that runs may already have had an order fail.
        story.state().operation(OperationKind.ROLLBACK).ifPresent(rollback -> story.finish(rollback.id(), all));
        story.state()
                .latestUpgrade()
                .filter(Upgrade::open)
                .ifPresent(upgrade -> story.send(new SteerUpgrade(upgrade.id(), SteerUpgrade.Action.ROLLBACK)));
        story.state().operation(OperationKind.ROLLBACK).ifPresent(rollback -> story.finish(rollback.id(), all));
        story.state().works().forEach(work -> story.finish(work.id(), all));

        assertThat(story.state().orders()).isEmpty();
        assertThat(story.state().latestUpgrade().filter(Upgrade::open)).isEmpty();
        assertThat(story.state().latestUpgrade().stream()
                        .filter(upgrade -> upgrade.inPlace() && upgrade.state() == Upgrade.State.ROLLED_BACK)
                        .flatMap(upgrade -> upgrade.changed().stream()))
                .as("members that were not taken back")
                .noneMatch(story.state().members()::contains);
    }

    private static void act(Story story, Random random) {
        List<NodeId> up = story.nodes.stream()
                .map(NodeRef::id)
                .filter(node -> random.nextInt(8) > 0)
                .toList();
        ClusterState state = story.state();
        Optional<ClusterOperation> work = state.works().stream()
                .skip(random.nextInt(Math.max(1, state.works().size())))
                .findFirst();
        NodeRef node = story.nodes.get(random.nextInt(story.nodes.size()));
        switch (random.nextInt(20)) {
            case 0, 1 ->
                story.send(start(
                        random.nextInt(4) > 0 ? UpgradePlan.Strategy.IN_PLACE : UpgradePlan.Strategy.REPLACE,
                        state.members()));
            case 2, 3 ->
                state.latestUpgrade()
                        .ifPresent(upgrade -> story.send(new SteerUpgrade(
                                upgrade.id(),
                                List.of(SteerUpgrade.Action.values()).get(random.nextInt(4)))));
            case 4 -> story.send(random.nextBoolean() ? remove(node, up) : new AdmitNode(node));
            case 5 ->
                work.ifPresent(each -> story.send(
                        random.nextBoolean()
                                ? new CancelClusterOperation(each.id())
                                : new FailUpgrade(each.id(), each.lastEvent(), "It is ill.")));
            case 6 ->
                state.orders().stream()
                        .map(ClusterState.OpenOrder::issued)
                        .limit(1)
                        .forEach(order -> story.send(new ReportNodeResult(
                                order.node().id(), order.orderId(), new NodeOutcome.Failed("It failed."))));
            case 7 -> {
                story.send(new OfferUninstall("hash", "scope", NOW.plusSeconds(1)));
                story.send(List.of(
                                new Uninstall("other", "scope", NOW, List.of()),
                                new Uninstall("hash", "other", NOW, List.of()),
                                new Uninstall("hash", "scope", NOW.plusSeconds(1), List.of()))
                        .get(random.nextInt(3)));
            }
            default -> work.ifPresent(each -> story.step(each.id(), up));
        }
    }

    private static Step stepOf(Story story, OperationId id) {
        return story.state().operation(id).orElseThrow().step();
    }

    private static StartUpgrade start(UpgradePlan.Strategy strategy, List<NodeRef> nodes) {
        return new StartUpgrade(new UpgradePlan(
                Story.NEW,
                strategy,
                nodes.stream()
                        .map(node -> new UpgradePlan.Entry(node, Story.OLD))
                        .toList(),
                List.of(),
                60));
    }

    private static RemoveNode remove(NodeRef node, List<NodeId> up) {
        return new RemoveNode(node.id(), List.of(), false, null, up);
    }
}
