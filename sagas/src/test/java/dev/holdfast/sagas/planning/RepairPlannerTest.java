package dev.holdfast.sagas.planning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.DropAbsentReplicas;
import dev.holdfast.commands.VolumeCommand.ReleaseAbsentHost;
import dev.holdfast.commands.VolumeCommand.StartMove;
import dev.holdfast.commands.VolumeCommand.StartRebuild;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.VolumeCommand.StartResync;
import dev.holdfast.commands.VolumeCommand.StartScrub;
import dev.holdfast.commands.VolumeCommand.TrimReplica;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.volume.RejoinView;
import dev.holdfast.projections.volume.RepairsView.Setback;
import dev.holdfast.projections.volume.ScrubsView;
import dev.holdfast.sagas.planning.ClusterView.ReplicaFacts;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RepairPlannerTest {
    @Test
    void aReplicaOnADrainingNodeIsBuiltOnItsSuccessorBeforeItIsTrimmed() {
        Scene draining = new Scene("abcd");
        Scene.Volume volume = draining.volume(2, "ab");
        draining.node("a").intake = ClusterView.Intake.DRAINING;
        draining.node("d").intake = ClusterView.Intake.PREFERRED;
        assertThat(draining.plan().commands())
                .singleElement()
                .isInstanceOfSatisfying(
                        StartMove.class,
                        move -> assertThat(move.target().node()).isEqualTo(draining.node("d").ref));

        draining.pass(1);
        volume.add("d", ReplicaState.IN_SYNC, false);
        assertThat(draining.plan().commands())
                .containsExactly(
                        new TrimReplica(volume.id, volume.replicas.get(0).id(), true));
    }

    private final Scene scene = new Scene("abcdef");

    @Test
    void aMissingReplicaIsRebuiltAtOnceWithTheEngineBesideTheSource() {
        scene.volume(2, "c");

        assertThat(rebuilds())
                .singleElement()
                .extracting(StartRebuild::engineNode)
                .isEqualTo(scene.node("c").ref);
    }

    @Test
    void aNodeInMaintenanceKeepsItsReplicasHoweverLongItIsAwayAndTakesNoOther() {
        Scene patched = new Scene("abc");
        Scene.Volume attached = patched.volume(2, "a");
        attached.attachedTo = patched.node("a").ref;
        attached.add("b", ReplicaState.FAILED, false);
        patched.volume(2, "ab");
        patched.node("b").intake = ClusterView.Intake.MAINTENANCE;
        patched.lose("b");
        patched.pass(86_400);
        assertThat(patched.plan().commands()).isEmpty();
        assertThat(patched.plan().waiting().get(attached.id)).contains("in maintenance");

        patched.node("b").intake = ClusterView.Intake.OPEN;
        assertThat(patched.plan().commands()).hasSize(2);

        patched.volumes.clear();
        patched.node("b").awaySince = null;
        patched.node("b").intake = ClusterView.Intake.MAINTENANCE;
        Scene.Volume shortOfOne = patched.volume(3, "ac");
        assertThat(patched.plan().waiting().get(shortOfOne.id)).contains("b: in maintenance");
    }

    @Test
    void aFailedReplicaIsReplacedOnlyAfterReplenishAfterSeconds() {
        Scene.Volume volume = scene.volume(2, "a");
        volume.add("b", ReplicaState.FAILED, false);

        scene.pass(599);
        assertWaits(volume, "replenishAfterSeconds");
        scene.pass(1);
        assertThat(rebuilds()).hasSize(1);
    }

    @Test
    void aDetachedVolumeGivesUpOnAnAbsentNodeAfterThatTimeAndDoesNotWaitAgain() {
        Scene.Volume volume = scene.volume(2, "a");
        ReplicaId absent = volume.add("b", ReplicaState.IN_SYNC, false);
        scene.lose("b");

        scene.pass(599);
        assertThat(scene.plan().commands()).isEmpty();
        scene.pass(1);
        assertThat(scene.plan().commands()).containsExactly(new DropAbsentReplicas(volume.id, List.of(absent)));

        volume.replicas.remove(1);
        volume.add("b", ReplicaState.FAILED, false);
        assertThat(rebuilds()).hasSize(1);
    }

    @Test
    void aRejoinWaitsForItsNodeBacksOffAndGivesWayToARebuildThatIsDue() {
        Scene.Volume volume = scene.volume(2, "a");
        volume.attachedTo = scene.node("a").ref;
        ReplicaId failed = volume.add("b", ReplicaState.FAILED, false);
        scene.pass(20);
        volume.rejoins.add(new RejoinView(failed, 3, scene.now, false));
        scene.pass(7);
        assertThat(scene.plan().commands()).isEmpty();
        scene.pass(1);
        assertThat(scene.plan().commands()).containsExactly(new StartRejoin(volume.id, failed, scene.node("a").ref));
        scene.lose("b");
        assertThat(scene.plan().commands()).isEmpty();

        scene.node("b").awaySince = null;
        scene.pass(600);
        assertThat(scene.plan().commands())
                .as("a node that is back gets its chance, however late")
                .hasOnlyElementsOfType(StartRejoin.class)
                .hasSize(1);
        volume.rejoins.set(0, new RejoinView(failed, 4, scene.now, false));
        assertThat(rebuilds()).hasSize(1);
    }

    @Test
    void anAgentsSilenceDropsNoReplicaOfAnAttachedVolume() {
        scene.volume(2, "ab").attachedTo = scene.node("a").ref;
        scene.lose("b");
        scene.pass(10_000);

        assertThat(scene.plan().commands()).isEmpty();
    }

    @Test
    void theLastSlotGoesToTheVolumeWithTheFewestReplicas() {
        scene.rebuildsPerNode = 1;
        "abcde".chars().forEach(name -> scene.node(Character.toString(name)).rebuilds = 1);
        Scene.Volume safer = scene.volume(5, "ab");
        scene.volume(2, "a");
        Scene.Volume endangered = scene.volume(3, "a");

        assertThat(rebuilds()).extracting(StartRebuild::volumeId).containsExactly(endangered.id);
        assertThat(scene.plan().waiting().get(safer.id))
                .contains("a: already has a replica", "f: no free rebuild slot");
    }

    @ParameterizedTest
    @CsvSource({
        "1, ORDER_FAILED, 2",
        "2, TIMED_OUT, 4",
        "5, ORDER_FAILED, 32",
        "9, ORDER_FAILED, 300",
        "1000, ORDER_FAILED, 300",
        "1, CANCELLED, 602"
    })
    void theWaitAfterASetbackDoublesUpToFiveMinutesAndACancelAddsToIt(int count, Reason.Code code, int seconds) {
        Scene.Volume volume = scene.volume(2, "a");
        volume.setback = new Setback(count, scene.now, code, null);

        scene.pass(seconds - 1);
        assertWaits(volume, "Backing off");
        scene.pass(1);
        assertThat(rebuilds()).hasSize(1);
    }

    @Test
    void nothingIsReplacedOrDroppedWhileMoreThanAThirdOfTheNodesAreAway() {
        Scene.Volume volume = scene.volume(2, "a");
        scene.lose("ef");
        assertThat(rebuilds()).hasSize(1);

        scene.volume(2, "af");
        scene.lose("d");
        scene.pass(10_000);
        assertWaits(volume, "More than a third");
    }

    @Test
    void noSlotsAtAllPausesRepairs() {
        scene.rebuildsPerNode = 0;

        assertWaits(scene.volume(2, "a"), "rebuildsPerNode is 0");
    }

    @Test
    void workThatWaitsForRoomStartsWhenRoomAppears() {
        scene.nodes.values().forEach(node -> node.setDisk(100, 95, null));
        assertWaits(scene.volume(2, "a"), "b: only 5Gi free");

        scene.node("e").setDisk(100, 90, null);
        assertThat(rebuilds())
                .singleElement()
                .extracting(rebuild -> rebuild.target().node())
                .isEqualTo(scene.node("e").ref);
    }

    @Test
    void aVolumeThatWasJustDetachedRestsUnlessItIsAttachedAgain() {
        Scene.Volume volume = scene.volume(2, "a");
        volume.disturbedAt = scene.now;
        assertWaits(volume, "just detached");

        volume.attachedTo = scene.node("a").ref;
        assertThat(rebuilds()).hasSize(1);
        volume.attachedTo = null;
        scene.pass(30);
        assertThat(rebuilds()).hasSize(1);
    }

    @Test
    void aBusyVolumeIsLeftAloneUnlessTheNodeThatRunsItsRepairIsAway() {
        Scene.Volume volume = scene.volume(3, "ab");
        volume.busy = true;
        volume.repairHost = scene.node("a").ref;
        assertThat(scene.plan().commands()).isEmpty();

        scene.lose("a");
        assertThat(scene.plan().commands())
                .containsExactly(
                        new ReleaseAbsentHost(volume.id, scene.node("a").ref.id()));
    }

    @Test
    void aFaultedVolumeWaitsForItsInSyncReplica() {
        Scene.Volume volume = scene.volume(2, "c");
        volume.faulted = true;

        assertWaits(volume, "on c.");
    }

    @Test
    void aDivergedReplicaIsResynchronisedEvenWhileARebuildHasToWait() {
        Scene.Volume volume = scene.volume(3, "");
        ReplicaId diverged = volume.add("a", ReplicaState.IN_SYNC, true);
        volume.add("b", ReplicaState.IN_SYNC, false);
        volume.add("c", ReplicaState.FAILED, false);

        assertThat(scene.plan().commands()).containsExactly(new StartResync(volume.id, diverged, scene.node("b").ref));
    }

    @Test
    void theSpareThatIsTrimmedSharesItsZoneAndIsNotOnTheAttachedNode() {
        Scene.Volume volume = scene.volume(2, "abc");
        scene.zone("east", "ab");
        volume.attachedTo = scene.node("a").ref;

        assertThat(scene.plan().commands())
                .containsExactly(
                        new TrimReplica(volume.id, volume.replicas.get(1).id(), true));
    }

    @Test
    void aSpareReplicaWaitsForADisputeAndBrieflyAfterAFailedScrub() {
        Scene.Volume volume = scene.volume(2, "abc");
        volume.scrubs = new ScrubsView(null, null, null, List.of(new ByteRange(0, 4096)), scene.now, null);
        assertThat(scene.plan().commands()).isEmpty();
        assertThat(scene.plan().waiting().get(volume.id)).contains("in dispute");

        volume.scrubs = new ScrubsView(null, null, new ScrubsView.Stop(scene.now, false), List.of(), null, null);
        assertThat(scene.plan().commands()).isEmpty();

        volume.scrubs = new ScrubsView(
                null, null, new ScrubsView.Stop(scene.now.minusSeconds(30), false), List.of(), null, null);
        assertThat(scene.plan().commands()).singleElement().isInstanceOf(TrimReplica.class);
    }

    @ParameterizedTest
    @CsvSource({", false, true", "29, false, false", "30, false, true", "600, true, false", "630, true, true"})
    void aVolumeSuspectedOfDamageIsScrubbedAgainAfterAPause(Integer stoppedAgo, boolean cancelled, boolean due) {
        Scene.Volume volume = scene.volume(3, "abc");
        ScrubsView.Stop stop =
                stoppedAgo == null ? null : new ScrubsView.Stop(scene.now.minusSeconds(stoppedAgo), cancelled);
        volume.scrubs = new ScrubsView(null, null, stop, List.of(), null, scene.now);

        assertThat(scene.plan().commands()).isEqualTo(due ? List.of(new StartScrub(volume.id, 0)) : List.of());
    }

    @Test
    void aTrimAsksForNoScrubThatANodeCannotDo() {
        scene.volume(2, "abc");
        scene.node("a").scrubs = false;

        assertThat(scene.plan().commands()).singleElement().returns(false, trim -> ((TrimReplica) trim).mayScrub());
    }

    @Test
    void aFailedReplicaIsKeptUntilEnoughOthersAreReallyThere() {
        Scene.Volume volume = scene.volume(2, "ab");
        ReplicaId failed = volume.add("c", ReplicaState.FAILED, false);
        assertThat(scene.plan().commands()).containsExactly(new TrimReplica(volume.id, failed, true));

        scene.lose("b");
        assertThat(scene.plan().commands()).isEmpty();
    }

    @Property(seed = "1", tries = 200)
    void itKeepsWithinTheSlotsAndGoesQuietWithEveryVolumeWhole(@ForAll Random random) {
        Scene cluster = damaged(random);
        cluster.pass(cluster.replenishAfterSeconds);

        for (int round = 0; round < 50 && !cluster.plan().commands().isEmpty(); round++) {
            List<VolumeCommand> commands = cluster.plan().commands();
            assertThat(commands).extracting(VolumeCommand::volumeId).doesNotHaveDuplicates();
            assertThat(rebuilds(commands).stream()
                            .collect(Collectors.groupingBy(
                                    rebuild -> rebuild.target().node()))
                            .values())
                    .allMatch(onOneNode -> onOneNode.size() <= cluster.rebuildsPerNode);
            cluster.volumes.forEach(volume -> commands.stream()
                    .filter(command -> command.volumeId().equals(volume.id))
                    .forEach(command -> carryOut(command, volume)));
        }

        assertThat(cluster.plan()).isEqualTo(new Plan(List.of(), Map.of()));
        assertThat(cluster.volumes)
                .allSatisfy(volume -> assertThat(volume.replicas)
                        .hasSize(volume.spec.replicaCount())
                        .allMatch(replica -> replica.state() == ReplicaState.IN_SYNC && !replica.resyncing())
                        .extracting(ReplicaFacts::node)
                        .doesNotHaveDuplicates()
                        .doesNotContain(cluster.node("f").ref));
    }

    /** A view may be read between two events of one commit, when its health and its replicas disagree. */
    @Property(tries = 300, seed = "11728")
    void noStateOfOneVolumeKeepsAnotherFromItsRepair(@ForAll long seed) {
        Random random = new Random(seed);
        Scene cluster = new Scene("abcdef");
        cluster.replenishAfterSeconds = 600 * random.nextInt(2);
        cluster.lose(List.of("", "b", "bc").get(random.nextInt(3)));
        cluster.node("d").intake = anyOf(random, ClusterView.Intake.values());
        Scene.Volume odd = cluster.volume(1 + random.nextInt(3), "");
        for (String node : List.of("b", "c", "d")) {
            if (random.nextBoolean()) {
                odd.add(node, anyOf(random, ReplicaState.values()), random.nextBoolean());
            }
        }
        odd.faulted = random.nextInt(4) == 0;
        odd.attachedTo = random.nextBoolean() ? cluster.node("c").ref : null;
        Scene.Volume degraded = cluster.volume(2, "a");

        Plan plan = cluster.plan();

        assertThat(rebuilds(plan.commands())).extracting(StartRebuild::volumeId).contains(degraded.id);
        if (odd.facts().inSyncNodes().isEmpty()) {
            assertThat(plan.commands()).extracting(VolumeCommand::volumeId).doesNotContain(odd.id);
            assertThat(plan.waiting().get(odd.id)).startsWith("A salvage or a delete");
        }
    }

    private static <T> T anyOf(Random random, T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Node f is gone for good, and each volume has a sound replica on a. */
    private static Scene damaged(Random random) {
        Scene cluster = new Scene("abcdef");
        cluster.rebuildsPerNode = 1 + random.nextInt(2);
        cluster.lose("f");
        for (int count = 0; count < 8; count++) {
            Scene.Volume volume = cluster.volume(1 + random.nextInt(4), "a");
            for (String node : List.of("b", "c", "d", "f")) {
                int fate = random.nextInt(5);
                if (fate < 3) {
                    volume.add(node, fate == 0 ? ReplicaState.FAILED : ReplicaState.IN_SYNC, fate == 1);
                }
            }
        }
        return cluster;
    }

    private static void carryOut(VolumeCommand command, Scene.Volume volume) {
        if (command instanceof StartRebuild rebuild) {
            volume.add(rebuild.target().node().toString(), ReplicaState.IN_SYNC, false);
        } else if (command instanceof StartResync resync) {
            become(volume, resync.replicaId(), ReplicaState.IN_SYNC);
        } else if (command instanceof DropAbsentReplicas drop) {
            drop.replicaIds().forEach(id -> become(volume, id, ReplicaState.FAILED));
        } else {
            volume.replicas.removeIf(replica -> replica.id().equals(((TrimReplica) command).replicaId()));
        }
    }

    private static void become(Scene.Volume volume, ReplicaId id, ReplicaState state) {
        volume.replicas.replaceAll(replica -> replica.id().equals(id)
                ? new ReplicaFacts(id, replica.node(), state, false, replica.since())
                : replica);
    }

    private void assertWaits(Scene.Volume volume, String why) {
        Plan plan = scene.plan();
        assertThat(plan.commands()).isEmpty();
        assertThat(plan.waiting().get(volume.id)).contains(why);
    }

    private List<StartRebuild> rebuilds() {
        return rebuilds(scene.plan().commands());
    }

    private static List<StartRebuild> rebuilds(List<VolumeCommand> commands) {
        return commands.stream()
                .filter(StartRebuild.class::isInstance)
                .map(StartRebuild.class::cast)
                .toList();
    }
}
