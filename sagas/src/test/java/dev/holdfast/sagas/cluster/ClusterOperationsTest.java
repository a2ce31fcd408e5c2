package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.ClusterCommand.RequireDoomed;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.upgrade.Upgrade;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ClusterOperationsTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void aLiveNodeIsNotRemovedAtThePriceOfTheQuorumAndADeadOneAlwaysIs() {
        Story story = new Story(5);
        List<NodeId> up = story.up(0, 1, 2);

        assertThat(story.refusalOf(remove(story, 0, up)).detail())
                .isEqualTo("Without node-1, the cluster would have 2 of 4 votes up, and quorum needs 3.");
        story.finish(story.start(remove(story, 4, up)), up);
        story.finish(story.start(remove(story, 0, up)), up);
        assertThat(story.state().quorum(up)).isEqualTo(new Quorum(3, 2));
    }

    @Test
    void removalsThatAreUnderWayCountAsDone() {
        Story story = new Story(2);
        story.start(remove(story, 0, story.up(0, 1)));

        assertThat(story.refusalOf(remove(story, 1, story.up(0, 1))).code()).isEqualTo(RefusalCode.NO_QUORUM);
    }

    @Test
    void aStepThatWasDecidedOnAnOldViewDoesNothing() {
        Story story = new Story(2);
        OperationId upgrade = story.upgrade();
        story.step(upgrade, story.up(0, 1));
        story.step(upgrade, story.up(0, 1));
        ClusterCommand late = story.proposals(upgrade, story.up(0, 1)).get(0);
        story.send(late);
        int events = story.log.size();

        story.send(late);

        assertThat(story.state().operation(upgrade).orElseThrow().step()).isEqualTo(Step.AWAIT_HEALTH);
        assertThat(story.log).hasSize(events);
    }

    @Test
    void aRollbackLeavesADeadNodeForLastAndEndsWithItsRemoval() {
        Story story = new Story(3);
        OperationId upgrade = story.upgrade();
        story.finish(upgrade, story.up(0, 1, 2));
        List<NodeId> up = story.up(0, 2);

        OperationId rollback = story.start(new SteerUpgrade(upgrade, SteerUpgrade.Action.ROLLBACK));
        IntStream.range(0, 10).forEach(unused -> story.step(rollback, up));
        assertThat(story.switches()).endsWith("node-3 to 1.0.0", "node-1 to 1.0.0", "node-2 to 1.0.0");
        assertThat(story.refusalOf(remove(story, 0, up)).code()).isEqualTo(RefusalCode.CLUSTER_BUSY);

        story.finish(story.start(remove(story, 1, up)), up);
        story.finish(rollback, up);
        assertThat(story.state().upgrade(upgrade).state()).isEqualTo(Upgrade.State.ROLLED_BACK);
    }

    @Test
    void anUpgradeVoidsAConfirmationEvenIfItIsRolledBack() {
        Story story = new Story(1);
        story.send(new OfferUninstall("hash", "scope", NOW.plusSeconds(60)));
        ClusterCommand.Uninstall uninstall = new ClusterCommand.Uninstall("hash", "scope", NOW, List.of());
        OperationId upgrade = story.upgrade();
        assertThat(story.refusalOf(uninstall).code()).isEqualTo(RefusalCode.CLUSTER_BUSY);

        story.start(new SteerUpgrade(upgrade, SteerUpgrade.Action.ROLLBACK));

        assertThat(story.refusalOf(uninstall).code()).isEqualTo(RefusalCode.CONFIRMATION_REQUIRED);
    }

    @Test
    void aDeleteThatAnUninstallProposedIsRefusedOnceThatIsCancelled() {
        Story story = new Story(1);
        VolumeId confirmed = VolumeId.next(story.ids);
        story.send(new OfferUninstall("hash", "scope", NOW.plusSeconds(60)));
        OperationId uninstall = story.start(new ClusterCommand.Uninstall("hash", "scope", NOW, List.of(confirmed)));
        assertThat(story.send(new RequireDoomed(confirmed))).isEqualTo(new Reply.Noted());
        assertThat(story.refusalOf(new RequireDoomed(VolumeId.next(story.ids))).code())
                .isEqualTo(RefusalCode.CONFIRMATION_REQUIRED);

        story.send(new ClusterCommand.CancelClusterOperation(uninstall));

        assertThat(story.refusalOf(new RequireDoomed(confirmed)).code()).isEqualTo(RefusalCode.CONFIRMATION_REQUIRED);
    }

    private static RemoveNode remove(Story story, int index, List<NodeId> up) {
        return new RemoveNode(story.nodes.get(index).id(), List.of(), false, null, up);
    }
}
