package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ClusterClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.PreflightInfo;
import dev.holdfast.api.http.UninstallOffer;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Releases;
import system.harness.StoryCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/**
 * The rollback that ran the uninstaller: install A, upgrade to B, roll back, fail an upgrade, have the delete hook fire,
 * upgrade again. One writer runs through all of it. The tests take one cluster through that story, in order.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class UpgradesIT {
    private static final Size SIZE = Size.mebibytes(8);
    private static final String[] BOTH = {"node-1", "node-2"};

    @RegisterExtension
    static final StoryCluster STORY = new StoryCluster(() -> Cluster.ofNodes(2)
            .proxied()
            .agentFlags(Releases::flags)
            .serverFlags("--replenish-after-seconds", "0")
            .start());

    private static Ledger ledger;
    private static VerifyingWriter writer;
    private static Ledger restingLedger;

    private final Cluster cluster = STORY.get();
    private final ClusterClient api = cluster.api().cluster();
    private final Releases releases = new Releases(cluster);
    private final Version a = releases.builtIn();
    private final Version b = releases.later(0, 7);
    private final Volume busy = cluster.volume("busy");
    private final Volume resting = cluster.volume("resting");

    @Test
    @Order(1)
    void longhorn5131_aRefusalListsEveryReasonBeforeAnyNodeChanges() throws IOException {
        ledger = Ledger.filled(cluster.createVolume("busy", SIZE, 2).attach(cluster.node(1)), SIZE);
        writer = VerifyingWriter.start(busy.uri(), ledger, Duration.ofMillis(50));
        restingLedger = Ledger.filled(cluster.createVolume("resting", SIZE, 2).attach(cluster.node(2)), SIZE);
        resting.detach();
        resting.setReplicaCount(3);
        releases.install(b, "node-1");
        Files.writeString(releases.directory("node-1", b).resolve("holdfast-agent.jar"), "cut short");
        OperationInfo drain = api.drain(cluster.node(2).name(), ChangeOptions.NO_WAIT);

        Await.until("the damage to be reported", () -> codes(b).contains("release-damaged"));
        assertThat(codes(b))
                .containsExactly("release-damaged", "release-missing", "volume-unhealthy", "membership-changing");
        assertThat(codes(releases.later(2, 0))).contains("version-path");
        assertThat(codes(new Version("0.0.1"))).contains("version-path");
        Program refused = cluster.cli("upgrade", "start", b);
        assertThat(refused.awaitExit()).isEqualTo(4);
        assertThat(refused.output())
                .contains(
                        "holdfast-agent.jar does not have the SHA-256",
                        "node-2 lacks the release",
                        "resting is degraded",
                        "drain of node-2");
        assertThat(api.upgrades()).isEmpty();

        cluster.api().cancel(drain.id(), Cluster.WAIT);
        resting.setReplicaCount(2);
        releases.install(b, BOTH);
        releases.awaitReported(b);
        assertThat(cluster.cli("upgrade", "start", "v" + b, "--dry-run").succeed())
                .contains("can start, in this order: node-1,node-2");
    }

    @Test
    @Order(2)
    void anUpgradeSurvivesAKillOfTheServerAtEachStepAndCopiesNothing() {
        AgentProxy proxy = cluster.proxy();
        proxy.holdNodeResults(order -> true);
        OperationInfo upgrade = begin(b, 600);
        proxy.awaitHeldNodeResult(NodeOrder.CheckRelease.class);
        killServerAt(
                upgrade,
                Step.CHECK_RELEASES,
                () -> proxy.holdNodeResults(order -> !(order instanceof NodeOrder.CheckRelease)));

        proxy.awaitHeldNodeResult(NodeOrder.SwitchRelease.class);
        assertThat(Cluster.refusalOf(() -> api.offerUninstall(null))).isEqualTo("cluster-busy");
        assertThat(Cluster.refusalOf(() -> api.remove(cluster.node(2).name(), false, List.of(), Cluster.WAIT)))
                .isEqualTo("cluster-busy");
        Hold engine = proxy.holdOrders(AgentProxy.ofType(StartEngine.class));
        killServerAt(
                upgrade, Step.SWITCH_AGENT, () -> proxy.holdNodeResults(NodeOrder.SettleRelease.class::isInstance));

        engine.await();
        resting.setReplicaCount(3);
        killServerAt(upgrade, Step.REPLACE_ENGINES, engine::release);

        Await.until(
                "the gate to wait",
                () -> "resting to be healthy".equals(api.upgrade(upgrade.id()).waitingOn()));
        killServerAt(upgrade, Step.AWAIT_HEALTH, () -> {});
        resting.setReplicaCount(2);

        proxy.awaitHeldNodeResult(NodeOrder.SettleRelease.class);
        cluster.succeed(api.steer(upgrade.id(), SteerUpgrade.Action.PAUSE, Cluster.WAIT));
        killServerAt(upgrade, Step.SETTLE_RELEASE, proxy::releaseAll);

        Await.until(
                "the pause",
                () -> String.valueOf(api.upgrade(upgrade.id()).waitingOn()).contains("resume"));
        releases.assertRuns(cluster.node(1), b);
        releases.assertRuns(cluster.node(2), a);
        assertThat(cluster.cli("upgrade", "status").succeed())
                .containsPattern("node-1 +" + a + " +upgraded +busy")
                .containsPattern("node-2 +" + a + " +unchanged");
        cluster.cli("upgrade", "resume").succeed();
        cluster.succeed(upgrade);

        assertEverythingWorksOn(b);
        assertNothingWasCopied();
    }

    @Test
    @Order(3)
    void aRollbackTakesEveryProcessBackAndDeletesNothing() {
        long deletions = deletions();
        cluster.cli("upgrade", "rollback", "--reason", "second thoughts").succeed();

        assertThat(deletions()).isEqualTo(deletions);
        assertEverythingWorksOn(a);
        assertNothingWasCopied();
    }

    @Test
    @Order(4)
    void anAgentThatNeverStartsHasTheUpgradeRolledBack_andTheDeleteHookThatFiresThenIsRefusedAndRecorded()
            throws IOException {
        Path broken = releases.directory("node-2", b);
        String whole = cluster.sandbox()
                .run("sha256sum", broken.resolve("holdfast-agent.jar"))
                .split(" ", 2)[0];
        Files.writeString(broken.resolve("holdfast-agent.jar"), "no program");
        String manifest = Files.readString(broken.resolve("release.json"))
                .replace(
                        whole,
                        cluster.sandbox()
                                .run("sha256sum", broken.resolve("holdfast-agent.jar"))
                                .split(" ", 2)[0]);
        Files.writeString(broken.resolve("release.json"), "\uFEFF" + manifest.replace("\n", "\r\n"));
        releases.awaitReported(b);
        long deletions = deletions();

        OperationInfo upgrade = cluster.awaitEnd(
                Await.until("the upgrade to be accepted", () -> beginUnlessRefused(b), Objects::nonNull));
        assertThat(upgrade.state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(upgrade.reason().detail()).contains("node-2: The release " + b + " did not start");
        assertThat(api.upgrade(upgrade.id()).state()).isEqualTo(Upgrade.State.ROLLED_BACK);

        assertThat(cluster.server().http().send("POST", "/v1/uninstall", "{}").at("/code"))
                .isEqualTo("confirmation-required");
        assertThat(cluster.api().events(null))
                .filteredOn(event -> event.type().contains("request.refused")
                        && event.data().toString().contains("/v1/uninstall"))
                .extracting(event -> event.actor().value())
                .as("the offer during the first upgrade, and the hook")
                .containsExactly("admin", "admin");
        assertThat(deletions()).isEqualTo(deletions);
        assertEverythingWorksOn(a);
        assertNothingWasCopied();
    }

    @Test
    @Order(5)
    void strimzi11262_aLaterAttemptSkipsNoNode_andLonghorn5684_aReplicaServerThatDiesMeanwhileLeavesNothingBehind() {
        releases.install(b, "node-2");
        releases.awaitReported(b);
        cluster.proxy().holdNodeResults(NodeOrder.SwitchRelease.class::isInstance);
        Pid oldServer = cluster.node(1).replicaServer();
        OperationInfo upgrade =
                Await.until("the upgrade to be accepted", () -> beginUnlessRefused(b), Objects::nonNull);
        cluster.proxy().awaitHeldNodeResult(NodeOrder.SwitchRelease.class);
        Hold copy =
                cluster.proxy().holdOrders(AgentProxy.ofType(dev.holdfast.commands.order.Order.CatchUpReplica.class));
        oldServer.kill();
        copy.await();
        cluster.proxy().releaseAll();

        cluster.succeed(upgrade);
        busy.awaitHealthy();
        assertEverythingWorksOn(b);
        cluster.cli("upgrade", "finalise").succeed();
        assertThat(Cluster.refusalOf(() -> api.steer(upgrade.id(), SteerUpgrade.Action.ROLLBACK, Cluster.WAIT)))
                .isEqualTo("upgrade-over");
        writer.close();
        ledger.assertIntact(busy.uri());
        busy.detach();
        busy.assertReplicasIdentical();
    }

    @Test
    @Order(6)
    void replacingTheNodeSetWithANewerReleaseKeepsTheClusterAndItsData() {
        Version c = releases.later(1, 0);
        ClusterId id = api.status().id();
        releases.install(c, "node-3", "node-4");
        Node first = cluster.join("--release", c.value());
        cluster.join("--release", c.value());

        cluster.cli("upgrade", "start", c, "--replace").succeed();

        assertThat(api.status())
                .extracting(ClusterInfo::id, ClusterInfo::version, ClusterInfo::expectedVotes)
                .containsExactly(id, c.value(), 2);
        ledger.assertIntact(busy.attach(first));
        releases.assertRuns(first, c);
        assertThat(resting.awaitHealthy().replicas())
                .extracting(replica -> replica.node().value())
                .containsExactlyInAnyOrder("node-3", "node-4");
    }

    @Test
    @Order(7)
    void longhorn7657_anUninstallTakesAFreshConfirmation_andGoesOnPastWhatIsGoneAndAfterAnInterruption() {
        assertUninstallRefused(api.offerUninstall(null).confirmation(), "are attached: busy");
        busy.detach();
        UninstallOffer brief = api.offerUninstall(Duration.ofSeconds(1));
        Await.until("the confirmation to expire", () -> Instant.now().isAfter(brief.expiresAt()));
        assertUninstallRefused(brief.confirmation(), "expired");
        String outdated = api.offerUninstall(null).confirmation();
        cluster.createVolume("passing", SIZE, 1).delete();
        assertUninstallRefused(outdated, "have changed");

        String listing = cluster.cli("uninstall").succeed();
        assertThat(listing).contains("busy", "resting", "node-3,node-4");
        String confirmation = listing.substring(listing.lastIndexOf(' ')).strip();
        FileTree.delete(resting.file(resting.replicaOn(cluster.node(3))).getParent());
        Hold deletes =
                cluster.proxy().holdOrders(AgentProxy.ofType(dev.holdfast.commands.order.Order.DeleteReplica.class));
        OperationInfo interrupted = api.uninstall(confirmation, ChangeOptions.NO_WAIT);
        deletes.await();
        assertUninstallRefused(confirmation, "not the open confirmation");
        assertThat(Cluster.refusalOf(() -> cluster.volume("late").beginCreate(SIZE, 1)))
                .isEqualTo("uninstalled");
        assertThat(cluster.api().cancel(interrupted.id(), Cluster.WAIT).state()).isEqualTo(OperationState.FAILED);

        OperationInfo again = api.uninstall(api.offerUninstall(null).confirmation(), ChangeOptions.NO_WAIT);
        killServerAt(again, Step.DELETE_VOLUMES, deletes::release);
        cluster.succeed(again);

        assertThat(api.status())
                .extracting(ClusterInfo::state, ClusterInfo::members)
                .containsExactly(InstallationState.UNINSTALLED, List.of());
        assertThat(cluster.api().volumes()).isEmpty();
        for (Node node : cluster.nodes()) {
            Await.until(node + " to stop", () -> !node.isRunning());
            assertThat(node.storageProcesses()).isEmpty();
            assertThat(node.replicas()).isEmpty();
        }
    }

    private OperationInfo begin(Version version, int gateSeconds) {
        return api.upgrade(new UpgradeRequest(version, null, null, gateSeconds), ChangeOptions.NO_WAIT);
    }

    /** A report from while the release was being changed may still be on its way. */
    private OperationInfo beginUnlessRefused(Version version) {
        try {
            return begin(version, 600);
        } catch (ProblemException e) {
            assertThat(e.problem().detail()).containsAnyOf("no whole release", "lacks the release");
            return null;
        }
    }

    private List<String> codes(Version version) {
        return api.preflight(new UpgradeRequest(version, null, null, null)).problems().stream()
                .map(PreflightInfo.PreflightProblem::code)
                .toList();
    }

    private void killServerAt(OperationInfo operation, Step step, Runnable meanwhile) {
        assertThat(Await.until(
                        "the first step",
                        () -> cluster.api()
                                .operation(operation.id(), Duration.ZERO)
                                .steps(),
                        steps -> !steps.isEmpty()))
                .last()
                .extracting(OperationInfo.StepInfo::name)
                .isEqualTo(step);
        cluster.server().kill();
        meanwhile.run();
        cluster.server().start();
    }

    /** The writer goes on, an old volume and a new one both attach and read back, and nothing is left over. */
    private void assertEverythingWorksOn(Version version) {
        writer.awaitProgress();
        restingLedger.assertIntact(resting.attach(cluster.node(2)));
        Volume fresh = cluster.createVolume("fresh", SIZE, 2);
        Ledger.filled(fresh.attach(cluster.node(1)), Size.mebibytes(1)).assertIntact(fresh.uri());
        cluster.nodes().forEach(node -> releases.assertRuns(node, version));
        resting.detach();
        fresh.detach();
        fresh.delete();
        cluster.awaitNoLeaks();
    }

    private void assertNothingWasCopied() {
        assertThat(cluster.api().events(null))
                .extracting(EventInfo::type)
                .noneMatch(type -> type.matches(".*\\.(rebuild\\.started|replica\\.(failed|resync-started))\\..*"));
    }

    private long deletions() {
        return cluster.api().events(null).stream()
                .filter(event -> event.type().matches(".*\\.(replica\\.discarded|volume\\.delete-requested)\\..*"))
                .count();
    }

    private void assertUninstallRefused(String confirmation, String words) {
        assertThat(Cluster.problemOf(() -> api.uninstall(confirmation, Cluster.WAIT))
                        .detail())
                .contains(words);
    }
}
