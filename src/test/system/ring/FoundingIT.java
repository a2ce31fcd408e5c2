package system.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.RingRequest;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Unchecked;

/** A ring's first node and its second, on hosts without Pacemaker. The tests' order only saves time. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class FoundingIT {
    @RegisterExtension
    static final SharedSite SHARED = new SharedSite();

    /** What Debian's package sets. */
    private static final String SAMPLE = """
            totem {
            version: 2
            cluster_name: debian
            }
            quorum {
            provider: corosync_votequorum
            }
            nodelist {
            node {
            name: node1
            nodeid: 1
            ring0_addr: 127.0.0.1
            }
            }
            """;

    /** systemd cannot run in these hosts. This answers the three requests that the driver makes, with the real corosync. */
    private static final String SYSTEMCTL = """
            for unit; do :; done
            case "$*" in
              "show --property=ActiveState --value $unit") kill -0 "$(cat "/run/$unit")" && echo active || echo inactive ;;
              "start corosync.service") setsid corosync -f >/var/log/corosync.log 2>&1 & echo $! >"/run/$unit" ;;
              "stop --no-block $unit") kill "$(cat "/run/$unit")" ;;
              *) exit 1 ;;
            esac 2>/dev/null
            """;

    @Test
    @Order(1)
    void cloudOnK8s2397ANodeThatReplacesTheFirstAtOnceOnlyJoinsThoughEveryObservationIsLate() {
        RingSite site = SHARED.fresh().withTwoLinks();
        Host first = site.startAgent(freshlyInstalled(site));
        site.awaitReport(first);
        ClusterId id = site.api().status().id();
        RingProxy.Stop founding = site.proxy().hold(first, NodeOrder.JoinRing.class);
        site.cluster().succeed(site.api().enableRing(new RingRequest(ByHand.NAME, null), Cluster.WAIT));
        founding.await();
        site.proxy().stopHearing(first);
        founding.release();
        Await.until(
                "the ring to form",
                () -> first.ask("corosync-cmapctl totem.cluster_name").contains(ByHand.NAME) && first.isQuorate());
        byte[] key = Unchecked.get(() -> Files.readAllBytes(first.key()));

        Host second = site.startAgent(freshlyInstalled(site));
        site.awaitReport(second);
        Program replace = site.cli("node", "replace", first, "--with", second);
        Await.until("the replacement to wait", () -> {
            replace.requireAlive();
            return site.cluster().api().operations(null).stream()
                    .anyMatch(operation ->
                            operation.kind() == OperationKind.REMOVE_NODE && operation.waitingOn() != null);
        });
        assertThat(second.conf()).hasContent(SAMPLE);
        site.proxy().hearAllAfter(Duration.ofMillis(200));
        replace.succeed();
        site.proxy().hearAllAfter(Duration.ZERO);

        site.assertRingOf(List.of(second));
        RingSite.assertWiped(first);
        assertThat(site.api().status().id()).isEqualTo(id);
        assertThat(site.events("cluster.founded")).hasSize(1);
        assertThat(site.events("ring.founded")).extracting(EventInfo::subject).containsExactly(first.toString());
        assertThat(second.key()).hasBinaryContent(key);
        assertThat(second.corosyncLog())
                .contains(
                        "link number 0: local addr: " + second.address(),
                        "link number 1: local addr: " + second.secondAddress());
        assertThat(second.corosyncLog()).containsSubsequence("Members[2]: 1 2", "Members[1]: 2");
        assertThat(second.path("etc/corosync.conf.before-holdfast")).hasContent(SAMPLE);
    }

    @Test
    @Order(2)
    void etcdOperator2023ASecondVoterThatNeverStartsCostsTheFirstNoQuorum() {
        RingSite site = SHARED.founded();
        Host first = site.resize(1).get(0);
        Host second = site.newHost().withoutPacemaker();
        RingProxy.Stop start = site.proxy().hold(second, NodeOrder.JoinRing.class);
        site.startAgent(second);
        start.await();
        assertThat(first.ask("corosync-quorumtool -s -i"))
                .contains("Expected votes:   2", "Total votes:      1", "2Node Quorate");

        OperationInfo join = site.joinOf(second);
        second.powerOff();

        assertThat(site.cluster().awaitEnd(join).state()).isEqualTo(OperationState.COMPENSATED);
        site.assertRingOf(List.of(first));
        site.cluster().succeed(site.beginRemoving(second));
    }

    @Test
    @Order(3)
    @LongRun
    void anotherRingsFileIsLeftAloneAndANewcomerWhoseCorosyncFailsJoinsAfterARepair() {
        RingSite site = SHARED.founded();
        Host first = site.resize(1).get(0);
        Host second = site.newHost().withoutPacemaker();
        String foreign = SAMPLE.replace("debian", "theirs");
        site.startAgent(second.write(second.conf(), foreign).write(second.key(), "their key"));

        OperationInfo refused = site.cluster().awaitEnd(site.joinOf(second));
        assertThat(refused.reason().detail()).contains("belongs to the ring 'theirs'");
        assertThat(second.conf()).hasContent(foreign);
        assertThat(second.key()).hasContent("their key");

        FileTree.delete(second.conf());
        second.standIn("corosync", "[ \"$1\" = -t ] || { echo 'error: no memory' && exit 1; }");
        OperationInfo failed = tryAgain(site, second);
        assertThat(failed.state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(failed.reason().detail()).contains("corosync does not stay up", "no memory");
        site.assertRingOf(List.of(first));
        RingSite.assertWiped(second);

        // The site has changed its key in the meantime.
        first.write(first.key(), "a new key ".repeat(30));
        second.removeStandIn("corosync");
        site.cluster().succeed(tryAgain(site, second));
        site.assertRingOf(List.of(first, second));
        assertThat(second.key()).hasContent("a new key ".repeat(30));
    }

    @Test
    @Order(4)
    @LongRun
    void aRestartedAgentRefusesAnOldOrderAndStillStopsTheDaemonThatItsPredecessorStarted() {
        RingSite site = SHARED.founded();
        List<Host> voters = site.resize(2);
        Host second = voters.get(1);
        site.cluster().succeed(site.api().repairRing(Cluster.WAIT));
        second.killAgent();

        Future<NodeOutcome> outcome = site.proxy().repeatFirst(second, NodeOrder.JoinRing.class);
        site.startAgent(second);

        assertThat(outcome).succeedsWithin(Await.PATIENCE).asString().contains("Failed", "this node has acted on");
        site.assertRingOf(voters);
        site.cluster().succeed(site.beginRemoving(second));
        RingSite.assertWiped(second);
    }

    @Test
    @Order(5)
    @LongRun
    void theSurvivorOfTwoHasNoQuorumAfterARestartUntilTheOtherIsRemoved() {
        RingSite site = SHARED.founded();
        List<Host> voters = site.resize(2);
        Host survivor = voters.get(0);
        survivor.powerOff();
        site.lose(voters.get(1));
        survivor.powerOn().withoutPacemaker().startCorosync();
        site.startAgent(survivor);
        ClusterInfo status = site.awaitStatus(
                "its corosync",
                now -> now.members().stream()
                        .anyMatch(member ->
                                member.running() != null && member.running().votesPresent() == 1));
        assertThat(survivor.isQuorate()).isFalse();
        assertThat(status.quorate()).isFalse();

        site.cluster().succeed(site.beginRemoving(voters.get(1)));

        assertThat(site.inspect(Inspection::ofCorosync)).isEmpty();
        site.awaitStatus("a quorum", ClusterInfo::quorate);
    }

    private static OperationInfo tryAgain(RingSite site, Host host) {
        OperationId last = site.joinOf(host).id();
        site.cluster().succeed(site.api().repairRing(Cluster.WAIT));
        return site.cluster()
                .awaitEnd(Await.until(
                        "another try",
                        () -> site.joinOf(host),
                        join -> !join.id().equals(last)));
    }

    /** Under systemd, which has started the sample. */
    private static Host freshlyInstalled(RingSite site) {
        Host host = site.newHost().withoutPacemaker().standIn("systemctl", SYSTEMCTL);
        host.write(host.conf(), SAMPLE).run("mkdir -p /run/systemd/system; systemctl start corosync.service");
        return host;
    }
}
