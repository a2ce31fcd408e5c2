package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Agents that are killed or stopped, and started again on the same directories. */
@Timeout(120)
class RestartTest {
    private Rig rig;
    private Node a;
    private Node b;

    @BeforeEach
    void startAgents(@TempDir Path root) throws IOException {
        rig = new Rig(root);
        a = rig.add("a");
        b = rig.add("b");
    }

    @AfterEach
    void stopAgents() throws IOException {
        rig.close();
    }

    @Test
    void killedAgentsAdoptTheirProcessesAndFinishARebuildUnderAWriter() throws IOException {
        Volume volume = rig.volume(64, a).attach(a);
        volume.io("write -P 8 0 64M");
        Volume.Rebuild rebuild = volume.prepareRebuild(b);
        List<ProcessId> before = a.processes("");
        try (Writer writer = new Writer(volume.uri)) {
            CompletableFuture<Outcome> copied = volume.startSlowly(rebuild);
            a.kill();
            b.restart();
            writer.awaitProgress();
            a.start().awaitReady();
            rig.server.limitCopies(0);
            assertThat(Programs.answerOf(copied)).isInstanceOf(Outcome.Copied.class);

            assertThat(killMidway(rebuild.splice(), volume)).isEqualTo(Volume.DONE);
            volume.members.add(rebuild.target());
            writer.verify();
        }
        assertThat(a.processes("")).hasSize(3).containsExactlyInAnyOrderElementsOf(before);
        assertThat(volume.findings()).isEmpty();
        volume.detach();
        volume.assertReplicasIdentical();
        Programs.eventually().until(() -> rig.server.lastPollOf(a.name).lastActedOn() != null);
    }

    @Test
    void anAgentKilledWhileItSwapsOrStopsAnEngineFailsNoIoAndLeaksNothing() throws IOException {
        Volume volume = rig.volume(16, a, b).attach(a);
        try (Writer writer = new Writer(volume.uri)) {
            Outcome answer = killMidway(volume.prepareEngine(true), volume);
            if (!(answer instanceof Outcome.Started)) {
                assertThat(Volume.codeOf(answer)).isEqualTo(FailureCode.LOST);
                volume.reconfigure();
            }
            writer.verify();
        }
        assertThat(a.processes(volume.attachment.value())).hasSize(1);

        volume.epoch = volume.epoch.next();
        assertThat(Volume.withoutDrops(
                        killMidway(new Order.StopAttachment(volume.id, volume.epoch, volume.attachment, true), volume)))
                .isEqualTo(Volume.CLEAN);
        assertThat(a.processes("")).containsExactlyInAnyOrder(a.replicaServer(), a.engine());
        volume.withdraw();
        volume.assertReplicasIdentical();
    }

    @Test
    void stopStorageLeavesNoProcessAndOnlyAParkedAttachmentResumes() throws IOException {
        Volume parked = rig.volume(16, a, b).attach(a);
        Volume broken = rig.volume(16, a, b).attach(b);
        String uri = parked.uri;
        broken.frontend().kill();
        try (Client client = new Client(uri)) {
            assertThat(client.run("write -q -P 9 0 2M")).isEmpty();
            assertThat(rig.stopStorage()).returns(0, Programs.Exit::code).returns("", Programs.Exit::err);
        }
        assertThat(a.processes("")).isEmpty();
        assertThat(b.processes("")).isEmpty();
        assertThat(Path.of(uri.substring(uri.indexOf('=') + 1)).getParent()).doesNotExist();
        parked.assertReplicasIdentical();

        a.start();
        b.start();
        Programs.eventually()
                .until(() -> parked.findings().stream().anyMatch(Finding.EngineLost.class::isInstance)
                        && !broken.findings().isEmpty());

        assertThat(parked.findings()).containsOnly(parked.engineLost());
        assertThat(parked.reconfigure().uri()).isEqualTo(uri);
        parked.io("read -P 9 0 2M");
        assertThat(Volume.codeOf(b.order(broken.prepareEngine(true)))).isEqualTo(FailureCode.FRONTEND_LOST);
    }

    /** Kills the agent as soon as the order has changed what the node has stored of the volume. */
    private Outcome killMidway(Order order, Volume volume) throws IOException {
        List<Path> files = List.of(
                a.directory.resolve("attachments/" + volume.attachment + "/attachment.json"),
                a.directory.resolve("volumes/" + volume.id + ".json"));
        Supplier<List<Long>> times =
                () -> files.stream().map(file -> file.toFile().lastModified()).toList();
        List<Long> before = times.get();
        CompletableFuture<Outcome> answer = a.send(order);
        Deadline.in(Programs.PATIENCE)
                .await("the order to begin", () -> !times.get().equals(before) || answer.isDone());
        a.restart();
        return Programs.answerOf(answer);
    }
}
