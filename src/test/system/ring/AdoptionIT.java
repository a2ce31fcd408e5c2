package system.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.RingRequest;
import dev.holdfast.commands.operation.OperationState;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.LongRun;
import system.harness.Program;

/** Rings that were built by hand, and whose retired nodes still have votes. */
@LongRun
final class AdoptionIT {
    @RegisterExtension
    static final SharedSite SHARED = new SharedSite();

    private final ByHand administrator = new ByHand(ByHand.QUICK_TIMING);

    @Test
    void ghostsThatOnlyTheRunningRingHasAreAdoptedAndRepairedAwayOneAtATime() {
        RingSite site = SHARED.fresh();
        List<Host> live = adopt(site, 3, 5);
        assertThat(site.api().status().failuresTolerated()).isZero();

        site.cli("cluster", "repair").succeed();

        site.assertRingAndPacemakerOf(live);
        assertThat(site.events("ring.changed"))
                .extracting(event -> event.data().at("/config/seats").size())
                .containsExactly(4, 3);
        site.awaitStatus("room for a failure", status -> status.failuresTolerated() == 1);
        assertThat(site.events("ring.founded")).isEmpty();

        // Without systemd, the agent ends no daemon that it did not start.
        OperationInfo removal = site.cluster().awaitEnd(site.beginRemoving(live.get(0)));
        assertThat(removal.state()).isEqualTo(OperationState.FAILED);
        assertThat(removal.reason().detail()).contains("did not start this pacemaker");
        site.assertRingAndPacemakerOf(live);
    }

    @Test
    void aRingThatHasLostQuorumToGhostsIsRecoveredOnceEachOfThemIsNamed() {
        RingSite site = SHARED.fresh();
        List<Host> live = adopt(site, 2, 4);
        assertThat(live).noneMatch(Host::isQuorate);
        assertThat(site.api().status().quorate()).isFalse();
        assertThat(Cluster.refusalOf(() -> site.api().repairRing(Cluster.WAIT))).isEqualTo("no-quorum");
        Program unconfirmed = site.cli("cluster", "ring", "recover", "--without", "node-3");
        assertThat(unconfirmed.awaitExit()).isNotZero();
        assertThat(unconfirmed.output()).contains("2 of 4 votes up", "--without node-3,node-4");

        site.cli("cluster", "ring", "recover", "--without", "Node-4, node-3").succeed();

        site.assertRingAndPacemakerOf(live);
        assertThat(site.events("ring.recovery-confirmed")).hasSize(1);
    }

    /** The files are right, and were never reloaded. */
    private List<Host> adopt(RingSite site, int liveCount, int listedCount) {
        List<Host> listed =
                Stream.generate(site::hostOfTheSite).limit(listedCount).toList();
        List<Host> live = listed.subList(0, liveCount);
        live.forEach(Host::powerOn);
        administrator.start(listed, live);
        administrator.write(live, live);
        live.forEach(site::startAgent);
        ByHand.startPacemaker(live);
        live.forEach(site::awaitReport);
        String file = FileTree.text(live.get(0).conf());
        assertThat(Cluster.refusalOf(() -> site.api().enableRing(new RingRequest(null, null), Cluster.WAIT)))
                .isEqualTo("ring-not-ready");

        site.cli("cluster", "ring", "adopt").succeed();

        assertThat(site.cli("cluster", "status").succeed())
                .containsPattern("Failures tolerated: +0")
                .contains(liveCount + " of " + listedCount + " votes")
                .containsPattern("ghost +node-" + listedCount);
        ClusterInfo status = site.api().status();
        assertThat(status.expectedVotes()).isEqualTo(listedCount);
        assertThat(status.ring().ghosts())
                .isEqualTo(listed.subList(liveCount, listedCount).stream()
                        .map(Host::toString)
                        .toList());
        assertThat(live.get(0).conf()).hasContent(file);
        return live;
    }
}
