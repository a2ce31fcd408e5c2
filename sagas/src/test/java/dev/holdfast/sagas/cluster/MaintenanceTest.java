package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.AdoptRing;
import dev.holdfast.commands.ClusterCommand.EndMaintenance;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.ClusterCommand.StartMaintenance;
import dev.holdfast.commands.ClusterCommand.StartUpgrade;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.Health;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MaintenanceTest {
    private final Stage stage = new Stage("abcd");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            abc |   |   |
            ab  |   |   |
            Abc |   |   |
            bC  |   |   |
            abc | a |   | data to be detached or moved
            bcd | a |   | data to be detached or moved
            a   |   |   | a has its only one
            aB  |   |   | a has its last usable replica
            ab  |   | b | a has its last usable replica
            abC |   |   | only 1 of its 3 replicas
            abc |   | c | only 1 of its 3 replicas
            """)
    void aNodeCanGoDownOnlyIfEachVolumeCanDoWithoutItOrIsExcepted(
            String replicas, String attachedTo, String away, String obstacle) {
        VolumeId data = stage.volume("data", replicas, attachedTo, Health.DEGRADED);
        stage.away.add(away);

        OperationId request = ask("a");

        if (obstacle != null) {
            assertThat(stage.waitingOn(request)).contains(obstacle);
            assertThat(stateOf("a")).isEqualTo(NodeState.ACTIVE);
            assertThat(ask("a", data)).isEqualTo(request);
        }
        assertThat(stateOf("a")).isEqualTo(NodeState.MAINTENANCE);
        assertThat(state().operation(request)).isEmpty();
    }

    @Test
    void itEndsWhenTheNodeIsBackAndItsReplicasHaveCaughtUp() {
        stage.volume("data", "abc", "b", Health.HEALTHY);
        ask("a");
        OperationId maintenance = maintenanceOf("a");
        assertThat(stage.waitingOn(maintenance)).contains("a to go down");

        stage.away.add("a");
        become("Abc", Health.DEGRADED);
        stage.seconds = 86_400;
        settle();
        assertThat(stage.waitingOn(maintenance)).isEqualTo("a to return");
        assertThat(state().keepsReplicasOf(id("a"))).isTrue();

        stage.seconds = 0;
        stage.away.clear();
        settle();
        assertThat(stage.waitingOn(maintenance)).isEqualTo("data to be healthy");
        assertThat(state().keepsReplicasOf(id("a"))).isTrue();

        become("abC", Health.DEGRADED);
        assertThat(stateOf("a")).isEqualTo(NodeState.ACTIVE);
    }

    @Test
    void aReplicaThatDoesNotCatchUpAfterTheEndIsReplacedInTime() {
        stage.volume("data", "abc", null, Health.HEALTHY);
        ask("a");
        stage.away.add("a");
        OperationId maintenance = maintenanceOf("a");

        assertThat(stage.send(new EndMaintenance(id("a")))).isEqualTo(new Reply.Accepted(maintenance));
        stage.seconds = Settings.DEFAULTS.replenishAfterSeconds() + 1;
        settle();

        assertThat(state().keepsReplicasOf(id("a"))).isFalse();
        assertThat(stage.waitingOn(maintenance)).isEqualTo("data to be healthy, while a is unreachable");
        become("bcd", Health.HEALTHY);
        assertThat(state().works()).isEmpty();
    }

    @Test
    void aNodeThatIsAskedForAgainAfterItsReturnMayGoDownAgain() {
        ask("a");
        stage.away.add("a");
        become("Abc", Health.DEGRADED);
        stage.away.clear();
        settle();

        ask("a");
        become("abc", Health.HEALTHY);

        assertThat(stage.waitingOn(maintenanceOf("a"))).contains("a to go down");
    }

    @Test
    void anEndAlsoWithdrawsARequestThatWaitsAndCanBeRepeated() {
        stage.volume("data", "a", null, Health.HEALTHY);
        ask("a");

        assertThat(stage.send(new EndMaintenance(id("a")))).isInstanceOf(Reply.Accepted.class);
        assertThat(stage.send(new EndMaintenance(id("a")))).isInstanceOf(Reply.Accepted.class);

        assertThat(state().works()).isEmpty();
    }

    @Test
    void nodesThatShareNoVolumeGoDownTogether() {
        stage.volume("left", "ab", null, Health.HEALTHY);
        stage.volume("right", "cd", null, Health.HEALTHY);

        List.of("a", "b", "c").forEach(node -> stage.send(new StartMaintenance(id(node), List.of())));
        settle();

        assertThat(Stream.of("a", "b", "c").map(this::stateOf))
                .containsExactly(NodeState.MAINTENANCE, NodeState.ACTIVE, NodeState.MAINTENANCE);
        assertThat(stage.waitingOn(ask("b"))).contains("the maintenance of a to end, as it also has a replica of left");
    }

    /** Proposals are made on old views, and arrive late, twice and in any order. */
    @Test
    void twoNodesThatShareAVolumeAreNeverInMaintenanceTogether() {
        List<String> names = List.of("a", "b", "c", "d");
        stage.volume("data", "abcd", null, Health.HEALTHY);
        Random random = new Random(1);
        List<Command> proposals = new ArrayList<>();
        Set<String> cleared = new HashSet<>();
        for (int round = 0; round < 5000; round++) {
            String name = names.get(random.nextInt(names.size()));
            switch (random.nextInt(12)) {
                case 0, 1 -> stage.send(new StartMaintenance(id(name), List.of()));
                case 2 -> stage.send(new EndMaintenance(id(name)));
                case 3, 4, 5 -> proposals.addAll(stage.commands());
                default -> {
                    if (!proposals.isEmpty()) {
                        int back = random.nextInt(Math.min(8, proposals.size()));
                        stage.send((ClusterCommand) proposals.get(proposals.size() - 1 - back));
                    }
                }
            }
            List<String> down = names.stream()
                    .filter(each -> stateOf(each) == NodeState.MAINTENANCE)
                    .toList();
            assertThat(down).hasSizeLessThan(2);
            cleared.addAll(down);
        }
        assertThat(cleared).containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void theRingKeepsItsQuorum() {
        stage.send(new AdoptRing(new RingConfig(
                "ring",
                1,
                IntStream.rangeClosed(1, 4)
                        .mapToObj(seat -> {
                            String name = Character.toString('a' + seat - 1);
                            return new RingSeat(seat, name, List.of(name), id(name));
                        })
                        .toList())));
        RingReport.Configured configured =
                new RingReport.Configured(state().ring().config(), false);
        stage.report = new NodeReport(
                new RingReport(
                        List.of(),
                        null,
                        null,
                        new RingReport.Running(configured, 4, 4, true, List.of(1, 2, 3, 4)),
                        null),
                null);

        ask("a");

        assertThat(stateOf("a")).isEqualTo(NodeState.MAINTENANCE);
        assertThat(stage.waitingOn(ask("b"))).contains("2 of 4 votes up, and quorum needs 3");
    }

    @Test
    void itWaitsForAnUpgradeThatBeganAfterTheSagaLooked() {
        OperationId request = ((Reply.Accepted) stage.send(new StartMaintenance(id("a"), List.of()))).operationId();
        stage.commands().forEach(command -> stage.send((ClusterCommand) command));
        List<Command> clearance = stage.commands();

        assertThat(stage.send(upgrade())).isInstanceOf(Reply.Accepted.class);
        clearance.forEach(command -> stage.send((ClusterCommand) command));

        assertThat(clearance).hasSize(1);
        assertThat(stateOf("a")).isEqualTo(NodeState.ACTIVE);
        assertThat(stage.waitingOn(request)).contains("the upgrade op-");
    }

    @Test
    void itRefusesAnUpgradeAndTheRemovalOfAnotherLiveNodeButNoNewcomer() {
        ask("a");

        assertThat(Stream.of(upgrade(), removal("b")).map(stage::send))
                .allMatch(reply -> reply instanceof Reply.Refused refused
                        && refused.refusal().code() == RefusalCode.CLUSTER_BUSY);
        stage.send(new AdmitNode(new NodeRef(NodeId.next(stage.ids), new NodeName("e"))));
        assertThat(state().members()).hasSize(5);
        stage.away.add("b");
        assertThat(stage.send(removal("b"))).isInstanceOf(Reply.Accepted.class);
    }

    @Test
    void theRemovalOfItsOwnNodeEndsIt() {
        ask("a");

        stage.send(removal("a"));

        assertThat(state().works()).extracting(ClusterOperation::kind).containsExactly(OperationKind.REMOVE_NODE);
        assertThat(stage.send(new StartMaintenance(id("a"), List.of())))
                .isInstanceOfSatisfying(
                        Reply.Refused.class,
                        refused -> assertThat(refused.refusal().code()).isEqualTo(RefusalCode.NODE_LEAVING));
    }

    private OperationId ask(String node, VolumeId... except) {
        Reply reply = stage.send(new StartMaintenance(id(node), List.of(except)));
        settle();
        return ((Reply.Accepted) reply).operationId();
    }

    private void become(String replicas, Health health) {
        stage.volumes.clear();
        stage.volume("data", replicas, "b", health);
        settle();
    }

    private void settle() {
        for (int round = 0; !stage.commands().isEmpty(); round++) {
            assertThat(round).isLessThan(20);
            stage.commands().forEach(command -> stage.send((ClusterCommand) command));
        }
    }

    private ClusterCommand upgrade() {
        return new StartUpgrade(new UpgradePlan(
                Stage.NEW,
                UpgradePlan.Strategy.IN_PLACE,
                List.of(new UpgradePlan.Entry(stage.node("a"), Stage.OLD)),
                List.of(),
                60));
    }

    private ClusterCommand removal(String node) {
        return new RemoveNode(id(node), List.of(), false, null, stage.cluster().up());
    }

    private OperationId maintenanceOf(String node) {
        return state().maintenanceOf(id(node)).orElseThrow().id();
    }

    private NodeState stateOf(String node) {
        return state().stateOf(id(node), NodeStanding.OPEN);
    }

    private NodeId id(String node) {
        return stage.node(node).id();
    }

    private ClusterState state() {
        return stage.cluster().state();
    }
}
