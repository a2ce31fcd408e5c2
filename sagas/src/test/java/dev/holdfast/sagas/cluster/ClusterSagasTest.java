package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.ClusterCommand.FailUpgrade;
import dev.holdfast.commands.ClusterCommand.RequireDoomed;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.event.ClusterEvent.UninstallStarted;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderAnswered;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.membership.Departure;
import dev.holdfast.sagas.upgrade.Preflight;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class ClusterSagasTest {
    private final Stage stage = new Stage("abcd");

    @Test
    void aRemovalGivesUpOnlyTheNamedVolumeAndWaitsForOneThatHasSinceBecomeTheLast() {
        VolumeId named = stage.volume("named", "a", null, Health.HEALTHY);
        stage.volume("unnamed", "ab", null, Health.HEALTHY);
        VolumeId safe = stage.volume("safe", "ac", null, Health.HEALTHY);
        stage.away.addAll(List.of("a", "b"));
        OperationId removal = stage.removal("a", false, named, safe);

        assertThat(stage.commands())
                .containsExactly(
                        new LeaveNode(named, stage.node("a"), true, true),
                        new LeaveNode(safe, stage.node("a"), false, true));
        assertThat(stage.waitingOn(removal)).contains("another in-sync replica of unnamed");
    }

    @Test
    void nothingIsLostOrWrittenOffBeforeSilenceMeansSomething() {
        VolumeId named = stage.volume("named", "ab", null, Health.HEALTHY);
        stage.volume("running", "cd", "a", Health.HEALTHY);
        stage.away.addAll(List.of("a", "b"));
        stage.listening = false;
        stage.removal("a", false, named);

        assertThat(stage.commands()).isEmpty();
    }

    @Test
    void aRemovalFencesNoEngineWhoseAgentIsAway() {
        stage.volume("db", "ab", "c", Health.HEALTHY);
        stage.away.add("c");
        OperationId removal = stage.removal("a", false);

        assertThat(stage.commands()).isEmpty();
        assertThat(stage.waitingOn(removal)).isEqualTo("c to return, or db to be detached from it");
    }

    @Test
    void aReplacementIsJudgedByTheQuorumLikeARemoval() {
        stage.away.addAll(List.of("c", "d"));

        assertThat(new Departure(stage.cluster(), stage.node("a")).objections(true, List.of(), stage.node("b")))
                .extracting(Refusal::detail)
                .containsExactly("Without a, the cluster would have 1 of 3 votes up, and quorum needs 2.");
    }

    @Test
    void enginesAreReplacedTwoAtATimeAndNoneThatNeedsAnAbsentNode() {
        stage.away.add("d");
        VolumeId held = stage.volume("held", "ad", "a", Health.HEALTHY);
        List<VolumeId> free = Stream.of("x", "y", "z")
                .map(name -> stage.volume(name, "ab", "a", Health.HEALTHY))
                .toList();
        OperationId upgrade = switched(
                Step.REPLACE_ENGINES,
                Stream.concat(Stream.of(held), free.stream()).toList());

        assertThat(stage.commands())
                .containsExactly(
                        new RefreshEngine(free.get(0), Epoch.FIRST, stage.node("a"), Stage.NEW),
                        new RefreshEngine(free.get(1), Epoch.FIRST, stage.node("a"), Stage.NEW));
        assertThat(stage.waitingOn(upgrade))
                .startsWith("a new engine for held, which needs d to return, or to be removed; a new engine for x;");
    }

    @Test
    void theGateFailsAfterItsTimeButNotWhileTheServerCouldHearNothing() {
        stage.volume("db", "a", null, Health.DEGRADED);
        switched(Step.AWAIT_HEALTH, List.of());
        stage.seconds = 60;
        assertThat(stage.commands()).isEmpty();

        stage.seconds = 61;
        assertThat(gateFailure()).isEqualTo("After 60 s it still waited on db to be healthy.");

        stage.listening = false;
        assertThat(stage.commands()).isEmpty();
    }

    @Test
    void aNodeThatFallsBackDuringItsTrialFailsTheGateAtOnce() {
        switched(Step.AWAIT_HEALTH, List.of());
        stage.versions.put("a", Stage.OLD);

        assertThat(gateFailure()).isEqualTo("The new agent of a ended, and the node went back to 1.0.0.");
    }

    @Test
    void aResumedUpgradeWaitsForAMembershipChangeWithoutADeadline() {
        stage.volume("db", "ab", "b", Health.HEALTHY);
        OperationId upgrade = stage.upgrade(UpgradePlan.Strategy.IN_PLACE, Step.AWAIT_RESUME);
        OperationId removal = stage.removal("b", true);
        stage.seconds = 1_000;

        assertThat(stage.commands()).isEmpty();
        assertThat(stage.waitingOn(upgrade)).isEqualTo("the remove-node " + removal + " to end, or to be cancelled");
    }

    @Test
    void aReplacementOfTheNodesSaysWhatBlocksItsDrain() {
        stage.volume("db", "cd", "a", Health.HEALTHY);
        OperationId upgrade = stage.upgrade(UpgradePlan.Strategy.REPLACE, Step.REPLACE_NODE);
        stage.record(upgrade, new UpgradeNodeStarted(upgrade, stage.node("a"), Stage.NEW));
        stage.removal("a", true);

        assertThat(stage.waitingOn(upgrade))
                .endsWith("which waits on db to be detached or moved, as it is attached to a");
    }

    @Test
    void thePreflightListsEveryReasonAndSparesTheExceptions() {
        VolumeId excepted = stage.volume("excepted", "a", null, Health.FAULTED);
        stage.volume("ill", "a", null, Health.DEGRADED);
        stage.away.add("b");
        stage.versions.putAll(Map.of("c", new Version("1.2.0"), "d", Stage.NEW));
        stage.report = new NodeReport(
                null, new NodeReport.Releases(List.of(new NodeReport.Installed("here", Stage.NEW, null)), List.of()));
        stage.removal("b", false);

        assertThat(new Preflight(
                                stage.cluster(),
                                Stage.NEW,
                                UpgradePlan.Strategy.IN_PLACE,
                                List.of(excepted),
                                new Version("1.3.0"))
                        .obstacles())
                .extracting(Preflight.Obstacle::code)
                .containsExactly(
                        Preflight.Code.VERSION_PATH,
                        Preflight.Code.VERSION_PATH,
                        Preflight.Code.NODE_UNREACHABLE,
                        Preflight.Code.VOLUME_UNHEALTHY,
                        Preflight.Code.MEMBERSHIP_CHANGING);
    }

    @Test
    void anUninstallDeletesOnlyWhatWasConfirmedAndIsDetachedAndWaitsForNoAbsentNode() {
        VolumeId confirmed = stage.volume("confirmed", "a", null, Health.HEALTHY);
        VolumeId attached = stage.volume("attached", "a", "a", Health.HEALTHY);
        stage.volume("late", "a", null, Health.HEALTHY);
        VolumeId deleted = VolumeId.next(stage.ids);
        stage.away.add("b");
        stage.owed.addAll(List.of(
                new ClusterSnapshot.Owed(stage.node("b"), deleted),
                new ClusterSnapshot.Owed(stage.node("c"), deleted)));
        OperationId uninstall = stage.begin(
                OperationKind.UNINSTALL, Step.DELETE_VOLUMES, id -> new UninstallStarted(List.of(confirmed, attached)));

        assertThat(stage.commands())
                .containsExactly(
                        new RequireDoomed(confirmed),
                        new DeleteVolume(confirmed, Precondition.NONE),
                        new LeaveNode(deleted, stage.node("b"), false, true));
        assertThat(stage.waitingOn(uninstall)).contains("attached to be detached", "did not cover late");
    }

    @Test
    void anUninstallWaitsForATargetsCleanUpWhileANodeCanDoIt() {
        stage.untidyTargets.add(new TargetName("offsite"));
        OperationId uninstall =
                stage.begin(OperationKind.UNINSTALL, Step.DELETE_VOLUMES, id -> new UninstallStarted(List.of()));

        assertThat(stage.commands()).isEmpty();
        assertThat(stage.waitingOn(uninstall)).contains("clean-up of the backup target offsite");
        stage.away.addAll(List.of("a", "b", "c", "d"));
        assertThat(stage.commands()).hasSize(1);
    }

    /** The first node runs the new agent, and its old daemons still serve these volumes. */
    private OperationId switched(Step step, List<VolumeId> behind) {
        OperationId id = stage.upgrade(UpgradePlan.Strategy.IN_PLACE, step);
        stage.record(
                id,
                new UpgradeNodeStarted(id, stage.node("a"), Stage.NEW),
                new NodeOrderAnswered(
                        OrderId.next(stage.ids),
                        stage.node("a"),
                        new NodeOutcome.Switched(behind.stream()
                                .map(volume -> new NodeOutcome.Behind(volume, Epoch.FIRST))
                                .toList())));
        stage.versions.put("a", Stage.NEW);
        return id;
    }

    private String gateFailure() {
        assertThat(stage.commands()).hasSize(1);
        return ((FailUpgrade) stage.commands().get(0)).detail();
    }
}
