package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.sagas.recovery.HistoryState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The upgrade is one that the restored log has never heard of. */
final class ClusterAdoptionTest {
    private final Story lost = new Story(2);
    private final Story restored = new Story(2);
    private final OperationId upgrade = lost.upgrade();

    @Test
    void anUpgradeThatWasUnderWayIsRolledBackOnEveryNodeAndCanBeStartedAgain() {
        lost.step(upgrade, lost.up(0, 1));
        recover();
        restored.finish(
                restored.state().operation(OperationKind.ROLLBACK).orElseThrow().id(), restored.up(0, 1));

        assertThat(restored.switches()).containsExactly("node-2 to 1.0.0", "node-1 to 1.0.0");
        assertThat(restored.state().upgrade(upgrade).state()).isEqualTo(Upgrade.State.ROLLED_BACK);
        OperationId again = restored.upgrade();
        assertThat(restored.state().upgrade(again).state()).isEqualTo(Upgrade.State.RUNNING);
    }

    @Test
    void aCompletedUpgradeStaysAndCanStillBeRolledBack() {
        lost.finish(upgrade, lost.up(0, 1));
        recover();
        assertThat(restored.state().works()).isEmpty();

        restored.finish(
                restored.start(new ClusterCommand.SteerUpgrade(upgrade, ClusterCommand.SteerUpgrade.Action.ROLLBACK)),
                restored.up(0, 1));
        assertThat(restored.switches()).containsExactly("node-2 to 1.0.0", "node-1 to 1.0.0");
    }

    @Test
    void theSchedulesAreThoseThatTheNodesRecord() {
        restored.start(new ClusterCommand.SetClusterSchedule(schedule("changed", 1)));
        restored.start(new ClusterCommand.SetClusterSchedule(schedule("ended", 1)));
        lost.start(new ClusterCommand.SetClusterSchedule(schedule("new", 1)));
        lost.start(new ClusterCommand.SetClusterSchedule(schedule("changed", 9)));
        recover();

        assertThat(restored.state().schedules()).containsExactly(schedule("changed", 9), schedule("new", 1));
    }

    private static Schedule schedule(String name, int keep) {
        return new Schedule(
                new ScheduleName(name), 60, keep, null, null, null, null, null, null, null, new Selector("tier"));
    }

    private void recover() {
        ClusterOutline roster = new ClusterOutline(
                Settings.DEFAULTS,
                lost.nodes,
                List.of(),
                null,
                List.of(),
                lost.state().upgrade(upgrade).withoutProgress(),
                HistoryState.outline(Settings.DEFAULTS, lost.state(), Map.of()).schedules());
        List<RecoveryEvent.Heard> heard = lost.nodes.stream()
                .map(node -> new RecoveryEvent.Heard(node, null))
                .toList();
        restored.start(new ClusterCommand.RecoverCluster(
                roster, new RecoveryEvent.ClusterRecovered(2, HistorySource.LOG, 1, "plan", heard, List.of())));
    }
}
