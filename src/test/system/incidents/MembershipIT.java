package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ClusterClient;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.StoryCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Nodes come and go, without corosync. A removal cannot be undone, so the tests take one cluster through its life, in order. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class MembershipIT {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final StoryCluster STORY = new StoryCluster(() -> Cluster.ofNodes(3)
            .agentPrefix(node -> node.value().equals("node-1") ? withClockFrom("clock") : List.of())
            .start());

    private final Cluster cluster = STORY.get();
    private final ClusterClient api = cluster.api().cluster();

    @Test
    @Order(1)
    void aBadOrExpiredTokenADuplicateNameOrAVersionTooFarOffChangesNothing() {
        JoinToken brief = api.createJoinToken(Duration.ofSeconds(1));
        String good = cluster.cli("node", "token", "--ttl", "10m")
                .succeed()
                .lines()
                .findFirst()
                .orElseThrow();
        long events = cluster.server().database().decisionCount();

        assertJoinRefused("stranger", "not-a-token", "unknown, has expired");
        Await.until("the token to expire", () -> Instant.now().isAfter(brief.expiresAt()));
        assertJoinRefused("late", brief.token(), "unknown, has expired");
        assertJoinRefused("NODE-2", good, "already has the name node-2");
        assertThat(Cluster.refusalOf(() -> new AgentClient(cluster.server().url(), good)
                        .join(new AgentProtocol.Join(
                                NodeId.next(Ids.secure()), new NodeName("future"), "c".repeat(32), "9.9.0"))))
                .isEqualTo("version-skew");

        assertThat(cluster.server().database().decisionCount()).isEqualTo(events);
    }

    @Test
    @Order(2)
    void aDrainSaysWhatBlocksItCanBeCancelledAndNeverLowersRedundancy() {
        Volume data = cluster.createVolume("data", SIZE, 3);
        Node leaver = cluster.node(3);
        Ledger ledger = Ledger.filled(data.attach(leaver), SIZE);
        assertThat(cluster.cli("node", "drain", leaver, "--dry-run").succeed())
                .contains("data (8Mi) cannot move", "node-1: already has a replica", "data is attached to node-3");
        assertThat(cluster.server()
                        .http()
                        .send("POST", "/v1/nodes/node-3/drain", "{\"dryRun\": true}")
                        .at("/code"))
                .isEqualTo("unknown-field");
        assertThat(cluster.info(leaver).cordoned()).isFalse();

        OperationInfo blocked = api.drain(leaver.name(), ChangeOptions.NO_WAIT);
        assertThat(awaitWaitingOn(blocked, "No node can take another replica").waitingOn())
                .contains("data to be detached or moved");
        assertThat(cluster.info(leaver).state()).isEqualTo(NodeState.DRAINING);
        assertThat(Cluster.refusalOf(() -> cluster.volume("more").beginCreate(SIZE, 3)))
                .isEqualTo("no-room");
        assertThat(cluster.api().cancel(blocked.id(), Cluster.WAIT).state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(cluster.info(leaver))
                .extracting(NodeInfo::state, NodeInfo::cordoned)
                .containsExactly(NodeState.ACTIVE, false);

        Node newcomer = cluster.join();
        OperationInfo drain = api.drain(leaver.name(), ChangeOptions.NO_WAIT);
        try (VerifyingWriter writer = VerifyingWriter.start(data.uri(), ledger)) {
            Await.until(
                    "the replica to move",
                    () -> cluster.api().operation(drain.id(), Duration.ZERO).progress(),
                    progress -> progress.copiedBytes().equals(SIZE));
            writer.awaitProgress();
        }
        assertThat(Cluster.refusalOf(() -> api.remove(leaver.name(), false, List.of(), Cluster.WAIT)))
                .isEqualTo("volume-attached");
        data.detach();
        cluster.succeed(drain);

        assertThat(data.holders()).containsExactlyInAnyOrder(cluster.node(1), cluster.node(2), newcomer);
        assertThat(data.events("volume.health-changed"))
                .extracting(event -> event.data().path("to").asText())
                .containsExactly("healthy");
        ledger.assertIntact(data.attach(newcomer));
        data.detach();
        cluster.awaitNoLeaks();
    }

    @Test
    @Order(3)
    void cloudOnK8s5274_aRemovalThatWasDecidedOnAnOldViewIsRefused() {
        NodeInfo seen = cluster.info(cluster.node(3));
        cluster.cli("node", "uncordon", "node-3").succeed();

        assertThat(Cluster.refusalOf(() ->
                        api.remove(seen.name(), false, List.of(), Cluster.WAIT.pinnedTo(seen.id(), seen.revision()))))
                .isEqualTo("precondition-failed");
        assertThat(cluster.info(cluster.node(3)))
                .extracting(NodeInfo::state, NodeInfo::cordoned)
                .containsExactly(NodeState.ACTIVE, false);
    }

    @Test
    @Order(4)
    void aRemovedNodeStopsAndItsIdentityIsRefusedForGood() throws IOException {
        Node leaver = cluster.node(3);
        JsonNode identity =
                Json.MAPPER.readTree(leaver.directory().resolve("node.json").toFile());
        cluster.cli("node", "remove", leaver, "--reason", "end of lease").succeed();

        Await.until("its agent to end", () -> !leaver.isRunning());
        assertThat(leaver.storageProcesses()).isEmpty();
        assertThat(api.remove(leaver.name(), false, List.of(), Cluster.WAIT).note())
                .as("the answer to a repeat")
                .isEqualTo("end of lease");
        assertThat(api.status().members())
                .extracting(member -> member.name().value())
                .containsExactly("node-1", "node-2", "node-4");
        assertThat(cluster.cli("cluster", "status").succeed())
                .containsPattern("Expected votes: +3")
                .containsPattern("Failures tolerated: +1");
        assertThat(Cluster.refusalOf(() -> new AgentClient(
                                cluster.server().url(),
                                identity.path("credential").asText())
                        .heartbeat(new AgentProtocol.Heartbeat(List.of(), null))))
                .isEqualTo("node-removed");
        assertThat(Cluster.refusalOf(() -> new AgentClient(
                                cluster.server().url(),
                                cluster.api().createJoinToken().token())
                        .join(new AgentProtocol.Join(
                                new NodeId(identity.path("nodeId").asText()),
                                new NodeName("renamed"),
                                "c".repeat(32),
                                "development"))))
                .isEqualTo("node-removed");
    }

    @Test
    @Order(5)
    void
            longhorn10385_aNodeReinstalledUnderItsOldNameIsANewIncarnation_andKubernetes113081_aClockThatJumpsMeanwhileChangesNoLiveness()
                    throws IOException {
        Node reinstalled = cluster.node(2);
        Volume data = cluster.volume("data");
        NodeId before = cluster.info(reinstalled).id();
        ReplicaId old = data.replicaOn(reinstalled).id();
        String uri = data.attach(cluster.node(1));
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 7 0 1M", "-c", "flush", uri);

        Files.writeString(cluster.sandbox().root().resolve("clock"), "+400d\n");
        reinstalled.powerOff();
        FileTree.delete(reinstalled.directory());
        reinstalled.start();
        Await.until(
                "the new incarnation",
                () -> cluster.api().nodes().stream()
                        .anyMatch(node -> node.name().equals(reinstalled.name())
                                && !node.id().equals(before)));

        assertThat(data.awaitHealthy().replicas())
                .extracting(VolumeInfo.ReplicaInfo::id)
                .doesNotContain(old);
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "read -P 7 0 1M", uri);
        data.detach();
        data.assertReplicasIdentical();
        String lastLine = FileTree.text(cluster.sandbox().root().resolve("node-1.log"))
                .lines()
                .reduce((earlier, later) -> later)
                .orElseThrow();
        assertThat(Instant.parse(lastLine.split(" ", 2)[0]))
                .as("node-1's own clock")
                .isAfter(Instant.now().plus(Duration.ofDays(399)));
        assertThat(cluster.api().events(null))
                .filteredOn(event ->
                        "node-1".equals(event.subject()) && event.type().contains("reachability"))
                .hasSize(1);
        cluster.awaitNoLeaks();
    }

    @Test
    @Order(6)
    void aDeadNodeIsRemovedWithoutItsAnswerAndLosesOnlyWhatIsNamed() {
        Node dead = cluster.node(4);
        Volume shared = cluster.volume("data");
        shared.setReplicaCount(3);
        Volume stranded = createOnlyOn(dead, "stranded");
        stranded.attach(dead);
        String uri = shared.attach(dead);
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 9 0 1M", "-c", "flush", uri);
        dead.powerOff();
        cluster.awaitReachable(dead, false);

        Problem unnamed = Cluster.problemOf(() -> api.remove(dead.name(), false, List.of(), Cluster.WAIT));
        assertThat(unnamed.code()).isEqualTo("loss-not-accepted");
        assertThat(unnamed.hint())
                .contains("lose=" + stranded.info().id())
                .doesNotContain(shared.info().id().value());
        assertThat(api.replacementPlan(dead.name(), cluster.node(1).name()).refusals())
                .extracting(Problem::code)
                .containsExactly("loss-not-accepted");
        Program plan = cluster.cli("node", "remove", dead, "--dry-run");
        assertThat(plan.awaitExit()).isEqualTo(4);
        assertThat(plan.output())
                .containsPattern("stranded .* would be LOST")
                .contains("data would be a replica short");
        cluster.cli("node", "remove", dead, "--lose", "stranded").succeed();

        assertThat(api.status())
                .extracting(ClusterInfo::expectedVotes, ClusterInfo::quorum, ClusterInfo::twoNode)
                .containsExactly(2, 1, true);
        assertThat(stranded.awaitFaulted().replicas()).isEmpty();
        assertThat(Cluster.refusalOf(() -> stranded.beginAttach(cluster.node(1))))
                .isEqualTo("volume-faulted");
        stranded.delete();
        shared.await("to be detached", volume -> volume.attachment() == null);
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "read -P 9 0 1M", shared.attach(cluster.node(1)));
        shared.detach();
        shared.delete();
        cluster.awaitNoLeaks();

        dead.start();
        Await.until("the removed node's agent to be turned away", () -> !dead.isRunning());
        assertThat(FileTree.text(cluster.sandbox().root().resolve("node-4.log")))
                .contains("was removed from this cluster");
        assertThat(dead.storageProcesses()).isEmpty();
    }

    @Test
    @Order(7)
    void aRemovalThatWouldLoseTheQuorumIsRefusedWithTheArithmetic() {
        cluster.succeed(api.replace(cluster.node(2).name(), cluster.node(1).name(), Cluster.WAIT));

        Problem refusal = Cluster.problemOf(() -> api.remove(cluster.node(1).name(), false, List.of(), Cluster.WAIT));
        assertThat(refusal.code()).isEqualTo("no-quorum");
        assertThat(refusal.detail()).contains("node-1 is the last member", "quorum needs 1");
    }

    private Volume createOnlyOn(Node node, String name) {
        List<NodeName> others = cluster.api().nodes().stream()
                .map(NodeInfo::name)
                .filter(other -> !other.equals(node.name()))
                .toList();
        others.forEach(other -> cluster.succeed(api.cordon(other, true, Cluster.WAIT)));
        Volume volume = cluster.createVolume(name, SIZE, 1);
        others.forEach(other -> cluster.succeed(api.cordon(other, false, Cluster.WAIT)));
        assertThat(volume.holders()).containsExactly(node);
        return volume;
    }

    private OperationInfo awaitWaitingOn(OperationInfo operation, String words) {
        return Await.until(
                "it to wait on " + words,
                () -> cluster.api().operation(operation.id(), Duration.ZERO),
                now -> String.valueOf(now.waitingOn()).contains(words));
    }

    private void assertJoinRefused(String name, String token, String words) {
        Program agent = cluster.sandbox()
                .start(Sandbox.holdfast(
                        "agent",
                        "--name",
                        name,
                        "--data-dir",
                        "refused-" + name,
                        "--server",
                        cluster.server().url(),
                        "--join",
                        token));
        assertThat(agent.awaitExit()).isEqualTo(2);
        assertThat(agent.output().lines()).singleElement().asString().contains(words);
    }

    /** The wall clock is offset by what the file says, from the moment that it says so. */
    private static List<String> withClockFrom(String file) {
        Path library = FileTree.children(Path.of("/usr/lib")).stream()
                .map(each -> each.resolve("faketime/libfaketimeMT.so.1"))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
        return List.of(
                "sh",
                "-c",
                "echo +0 >" + file + "; FAKETIME_TIMESTAMP_FILE=$PWD/" + file + " exec \"$@\"",
                "clock",
                "env",
                "LD_PRELOAD=" + library,
                "FAKETIME_CACHE_DURATION=1",
                "FAKETIME_DONT_FAKE_MONOTONIC=1",
                "FAKETIME_FORCE_MONOTONIC_FIX=0",
                "NO_FAKE_STAT=1");
    }
}
