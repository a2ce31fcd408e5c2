package system.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.value.Size;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Unchecked;
import system.harness.Volume;

/**
 * Removed nodes that stay in the running ring (charm-hacluster, Launchpad 1400481), and the other ways in which a change
 * of voters has gone wrong. Each test makes the ring the size it needs, so their order only saves time.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class GhostVotersIT {
    @RegisterExtension
    static final SharedSite SHARED = new SharedSite();

    private RingSite site;
    private Cluster cluster;

    @BeforeEach
    void found() {
        site = SHARED.founded();
        cluster = site.cluster();
    }

    @Test
    @Order(1)
    void launchpad1400481RingAndDataHoldFromOneNodeToThreeSixThreeAndTwo() {
        site.assertRingAndPacemakerOf(site.resize(1));
        Volume single = cluster.createVolume("single", Size.mebibytes(4), 1);
        Ledger singles = onFirstVoter(single, uri -> Ledger.filled(uri, Size.mebibytes(4)));
        growTo(3);
        Volume pair = cluster.createVolume("pair", Size.mebibytes(4), 2);
        Ledger pairs = onFirstVoter(pair, uri -> Ledger.filled(uri, Size.mebibytes(4)));
        List<Host> six = growTo(6);
        site.awaitStatus("room for two failures", status -> status.failuresTolerated() == 2);
        assertKeyStaysOnTheVoters(six);

        site.cli("node", "drain", six.get(0)).succeed();
        site.cli("node", "remove", six.get(0)).succeed();
        assertLeft(six, 1);

        RingProxy.Stop reload = site.proxy().hold(six.get(5), NodeOrder.RunRing.class);
        OperationInfo interrupted = site.beginRemoving(six.get(1));
        reload.await();
        cluster.server().kill();
        reload.release();
        cluster.server().start();
        cluster.succeed(interrupted);
        assertLeft(six, 2);

        for (int gone = 3; gone <= 4; gone++) {
            cluster.succeed(site.beginRemoving(six.get(gone - 1)));
            assertLeft(six, gone);
        }
        assertThat(site.events("ring.founded")).hasSize(1);
        Map.of(single, singles, pair, pairs).forEach((volume, ledger) -> {
            volume.awaitHealthy();
            assertThat(onFirstVoter(volume, ledger::lostFlushedWrites)).isEmpty();
            volume.delete();
        });
    }

    @Test
    @Order(2)
    void anUnreadableFileIsNamedAndNothingChanges() {
        List<Host> voters = site.resize(2);
        Host damaged = voters.get(0);
        String whole = FileTree.text(damaged.conf());
        damaged.write(damaged.conf(), whole.replace("token: 1000", "token 1000"));
        site.awaitStatus("the damage", status -> !status.drift().isEmpty());
        List<String> files = filesOf(voters);
        long decisions = cluster.server().database().decisionCount();

        for (Program refused : List.of(site.cli("node", "remove", voters.get(1)), site.cli("cluster", "repair"))) {
            assertThat(refused.awaitExit()).isNotZero();
            assertThat(refused.output()).contains(damaged + ": /etc/corosync/corosync.conf cannot be used: line 4");
        }
        assertThat(cluster.server().database().decisionCount()).isEqualTo(decisions);
        assertThat(filesOf(voters)).isEqualTo(files);

        // Only corosync knows that this is no number.
        damaged.write(damaged.conf(), whole.replace("token: 1000", "token: soon"));
        site.awaitStatus("the syntax to pass", status -> status.drift().isEmpty());
        files = filesOf(voters);
        OperationInfo repair = cluster.awaitEnd(site.api().repairRing(ChangeOptions.NO_WAIT));
        assertThat(repair.state()).isEqualTo(OperationState.FAILED);
        assertThat(repair.reason().detail()).contains("corosync.conf cannot be used", "line 4", "soon");
        assertThat(filesOf(voters)).isEqualTo(files);

        damaged.write(damaged.conf(), whole);
        site.assertRingAndPacemakerOf(voters);
    }

    @Test
    @Order(3)
    void driftIsReportedAndOnlyARecordedOperationRepairsIt() {
        List<Host> voters = site.resize(2);
        Host edited = voters.get(0);
        Host emptied = voters.get(1);
        edited.write(
                edited.conf(),
                "\ufeff"
                        + FileTree.text(edited.conf())
                                .replace("two_node: 1", "expected_votes: 5")
                                .replace("\n", "\r\n"));
        FileTree.delete(emptied.conf());
        FileTree.delete(emptied.key());
        edited.run("cibadmin --create --scope nodes --xml-text '<node id=\"99\" uname=\"stranger\"/>'");
        assertThat(site.awaitStatus("all the drift", status -> status.drift().size() == 4)
                        .drift())
                .extracting(ClusterInfo.DriftInfo::node, ClusterInfo.DriftInfo::kind)
                .containsExactlyInAnyOrder(
                        tuple(edited.toString(), "file"), tuple(edited.toString(), "pacemaker"),
                        tuple(emptied.toString(), "file"), tuple(emptied.toString(), "pacemaker"));
        List<String> files = filesOf(voters);
        long events = cluster.server().database().eventCount();

        Program status = site.cli("cluster", "status");
        status.awaitExit();
        assertThat(status.output()).contains("two_node", "is missing", "stranger");
        assertThat(filesOf(voters)).isEqualTo(files);
        assertThat(cluster.server().database().eventCount()).isEqualTo(events);

        int repairs = site.events("ring.repair-requested").size();
        site.cli("cluster", "repair").succeed();
        site.assertRingAndPacemakerOf(voters);
        assertThat(site.events("ring.repair-requested")).hasSize(repairs + 1);
        assertThat(emptied.key()).hasSameBinaryContentAs(edited.key());
        assertThat(FileTree.text(edited.conf()))
                .startsWith("# Ask the storage team before changing this.\r\n")
                .doesNotContain("expected_votes");
    }

    @Test
    @Order(4)
    @LongRun
    void aSkippedReloadLeavesAGhostVoterWhichTheseChecksSeeAndTheRemovalWaitsOut() {
        List<Host> voters = site.resize(3);
        List<Host> staying = voters.subList(1, 3);
        staying.forEach(host -> host.standIn("corosync-cfgtool", "touch /run/skipped"));

        OperationInfo removal = site.beginRemoving(voters.get(0));
        staying.forEach(host ->
                Await.until("a skipped reload", () -> host.ask("ls /run").contains("skipped")));

        assertThat(site.inspect(Inspection::ofCorosync))
                .noneMatch(difference -> difference.contains("the file's"))
                .contains(staying.get(0) + ", the expected votes: [3] instead of [2]")
                .anyMatch(difference -> difference.contains("the running names")
                        && difference.contains(voters.get(0).toString()));
        assertThat(site.inspect(Inspection::ofPacemaker))
                .anyMatch(difference -> difference.contains(voters.get(0).toString()));
        site.awaitStatus(
                "the ghost to be reported",
                status -> status.drift().stream().anyMatch(drift -> drift.kind().equals("running")));
        assertThat(cluster.api().operation(removal.id(), Duration.ZERO).state()).isEqualTo(OperationState.RUNNING);

        staying.forEach(host -> host.removeStandIn("corosync-cfgtool"));
        cluster.succeed(removal);
        assertLeft(voters, 1);
    }

    @Test
    @Order(5)
    void rook7797AReplacementResumesAfterARestartAndKeepsTheOldVoterUntilTheNewOneVotes() {
        List<Host> voters = site.resize(3);
        Host successor = site.newHost();
        RingProxy.Stop start = site.proxy().hold(successor, NodeOrder.JoinRing.class);
        site.startAgent(successor);
        start.await();
        OperationInfo replacement = site.api().replace(voters.get(0).name(), successor.name(), ChangeOptions.NO_WAIT);

        cluster.server().kill();
        cluster.server().start();
        Await.until(
                "the replacement to wait",
                () -> cluster.api().operation(replacement.id(), Duration.ZERO).waitingOn() != null);
        assertThat(site.voters()).containsAll(voters);
        assertThat(voters).allMatch(Host::isQuorate);
        start.release();

        cluster.succeed(replacement);
        site.assertRingAndPacemakerOf(List.of(voters.get(1), voters.get(2), successor));
        RingSite.assertWiped(voters.get(0));
        voters.get(0).powerOff();
    }

    @Test
    @Order(6)
    void rook14667TheVoteGoesBeforeTheVoterStopsSoAnotherFailureLeavesAQuorum() {
        List<Host> voters = site.resize(4);
        Host surplus = voters.get(0);
        Host failing = voters.get(1);
        RingProxy.Stop stop = site.proxy().hold(surplus, NodeOrder.LeaveRing.class);
        OperationInfo removal = site.beginRemoving(surplus);
        stop.await();
        assertThat(surplus.runs("corosync")).isTrue();
        assertThat(site.inspect(Inspection::ofCorosync)).isEmpty();

        failing.powerOff();
        stop.release();
        cluster.succeed(removal);

        ByHand.awaitVotes(voters.get(2), 2);
        assertLeft(voters, 1);
        site.awaitStatus("no room for a failure", status -> status.quorate() && status.failuresTolerated() == 0);
        assertThat(Cluster.refusalOf(() -> site.api().recoverRing(List.of(failing.toString()), ChangeOptions.NO_WAIT)))
                .isEqualTo("ring-not-ready");
        bringBack(failing);
        site.assertRingAndPacemakerOf(voters.subList(1, 4));
    }

    @Test
    @Order(7)
    @LongRun
    void aDeadNodeIsRemovedAndCannotRejoinAndAMemberThatWasDownCatchesUp() {
        List<Host> voters = site.resize(5);
        Host dead = voters.get(0);
        Host down = voters.get(1);
        down.powerOff();
        site.lose(dead);
        site.lose(down);
        String stale = FileTree.text(down.conf());

        Program refused = site.cli("node", "remove", voters.get(2));
        assertThat(refused.awaitExit()).isNotZero();
        assertThat(refused.output()).contains("Without " + voters.get(2), "2 of 4 votes up, and quorum needs 3");

        cluster.succeed(site.beginRemoving(dead));
        site.assertRingAndPacemakerOf(voters.subList(1, 5));
        assertThat(FileTree.text(down.conf())).isEqualTo(stale).containsPattern(dead + "\\R");

        // As systemd would, with the old file and the key.
        dead.powerOn().startCorosync();
        ByHand.awaitVotes(dead, 1);
        bringBack(down);
        site.assertRingAndPacemakerOf(voters.subList(1, 5));
        assertThat(FileTree.text(dead.path("log/corosync.log")))
                .as("its log since it was removed")
                .contains("Members[1]")
                .doesNotContain("within the primary component");
        ByHand.awaitVotes(dead, 1);

        dead.powerOff();
        Program agent = site.startAgent(dead.powerOn()).agent();
        assertThat(agent.awaitExit()).isEqualTo(2);
        assertThat(agent.output()).contains("was removed");
        RingSite.assertWiped(dead);
    }

    private List<Host> growTo(int count) {
        for (int size = site.voters().size() + 1; size <= count; size++) {
            site.assertRingAndPacemakerOf(site.resize(size));
        }
        return site.voters();
    }

    /** The first {@code gone} have left, the last of them just now. */
    @Test
    @Order(8)
    void aReinstalledVoterIsReclaimedAndRepairedIntoItsSeat() {
        List<Host> voters = site.resize(2);
        Host reinstalled = voters.get(1);
        reinstalled.powerOff();
        FileTree.children(reinstalled.path("data")).stream()
                .filter(file -> !file.endsWith("disks"))
                .forEach(FileTree::delete);
        FileTree.delete(reinstalled.conf());
        FileTree.delete(reinstalled.key());

        site.startAgent(reinstalled.powerOn());
        String code = Await.until("the code", () -> reinstalled.agent().output(), log -> log.contains("--confirm"))
                .replaceFirst("(?s).*--confirm (\\w+).*", "$1");
        Await.until(
                reinstalled + " to be silent",
                () -> !cluster.api().node(reinstalled.name()).reachable());
        site.cli("node", "reclaim", reinstalled, "--confirm", code).succeed();
        site.awaitStatus(
                "the missing file",
                status ->
                        status.drift().stream().anyMatch(drift -> drift.detail().contains("is missing")));
        site.cli("cluster", "repair").succeed();

        site.assertRingAndPacemakerOf(voters);
    }

    private void assertLeft(List<Host> hosts, int gone) {
        site.assertRingAndPacemakerOf(hosts.subList(gone, hosts.size()));
        RingSite.assertWiped(hosts.get(gone - 1));
        hosts.get(gone - 1).powerOff();
    }

    private void bringBack(Host host) {
        site.startAgent(host.powerOn());
        site.awaitNoDifference(Inspection::ofCorosync);
    }

    private void assertKeyStaysOnTheVoters(List<Host> voters) {
        String key = Base64.getEncoder()
                .encodeToString(
                        Unchecked.get(() -> Files.readAllBytes(voters.get(0).key())));
        Database database = cluster.server().database();
        assertThat(database.column("select key from ring_secrets")).containsExactly(key);
        // The feed and the export are made from these rows alone.
        assertThat(database.column("select encode(payload || metadata, 'escape') from events"))
                .anyMatch(event -> event.contains("configVersion"))
                .noneMatch(event -> event.contains(key));
        assertThat(FileTree.deepestFirst(cluster.sandbox().root())
                        .filter(file -> file.toString().endsWith(".log")))
                .contains(
                        cluster.sandbox().root().resolve("server.log"),
                        voters.get(0).agent().log())
                .noneMatch(log -> FileTree.text(log).contains(key));
        for (Host host : voters) {
            assertThat(host.key()).hasSameBinaryContentAs(voters.get(0).key());
            assertThat(host.run("stat -c %a /etc/corosync/authkey")).isEqualTo("600\n");
            assertThat(FileTree.text(host.conf()))
                    .contains("# Ask the storage team", "knet_pong_count: 1", "crypto_cipher: aes256");
        }
    }

    private <T> T onFirstVoter(Volume volume, Function<String, T> use) {
        cluster.succeed(cluster.api()
                .attach(volume.name(), new AttachRequest(site.voters().get(0).name(), null), Cluster.WAIT));
        T result = use.apply(volume.uri());
        volume.detach();
        return result;
    }

    private static List<String> filesOf(List<Host> hosts) {
        return hosts.stream().map(host -> FileTree.text(host.conf())).toList();
    }
}
