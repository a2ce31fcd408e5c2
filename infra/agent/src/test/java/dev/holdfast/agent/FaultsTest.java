package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Storage processes that die, hang or return errors under real agents. */
@Timeout(120)
class FaultsTest {
    private static Rig rig;
    private static Node a;
    private static Node b;

    @BeforeAll
    static void startAgents(@TempDir Path root) throws IOException {
        rig = new Rig(root);
        a = rig.add("a");
        b = rig.add("b");
    }

    @AfterAll
    static void stopAgents() throws IOException {
        rig.close();
    }

    @AfterEach
    void liftLimit() {
        rig.server.limitCopies(0);
    }

    @Test
    void aReplicaWhoseServerDiedIsReportedAndCannotRejoinItsAttachment() throws IOException {
        Volume volume = rig.volume(16, a, b).attach(a);
        Volume.Replica lost = volume.members.remove(1);
        try (Writer writer = new Writer(volume.uri)) {
            b.crashReplicaServer();
            volume.awaitOnlyFault(lost.id(), Fault.Cause.UNREACHABLE);
            assertThat(Volume.codeOf(b.order(volume.exportOrder(lost)))).isEqualTo(FailureCode.LOST);

            assertThat(volume.reconfigure().faults()).isEmpty();
            assertThat(Volume.codeOf(b.order(volume.exportOrder(lost)))).isEqualTo(FailureCode.LOST_WRITES);
            writer.verify();
        }
        volume.members.add(lost);
        volume.detach();
        assertThat(volume.attach(b).uri).isNotNull();
    }

    @Test
    void anEngineThatCannotReachAReplicaNamesItAndLeavesNoProcess() throws IOException {
        Volume volume = rig.volume(16, a, b).moveTo(a);
        Order.StartEngine start = volume.prepareEngine(true);
        b.crashReplicaServer();

        Outcome.Failed failed = (Outcome.Failed) a.order(start);

        assertThat(failed.faults())
                .extracting(Fault::replicaId)
                .containsExactly(volume.members.get(1).id());
        assertThat(a.processes(volume.attachment.value())).isEmpty();
        assertThat(volume.stop(true)).isEqualTo(Volume.CLEAN);
    }

    @Test
    void aDeadEngineIsReportedAndReplacedUnnoticedButNeverInTheSameEpoch() throws IOException {
        Volume volume = rig.volume(16, a, b).attach(a);
        try (Writer writer = new Writer(volume.uri)) {
            a.engine().kill();
            Finding lost = volume.engineLost();
            Programs.eventually().until(() -> Collections.frequency(volume.findings(), lost) >= 2);

            assertThat(Volume.codeOf(a.order(volume.lastStart))).isEqualTo(FailureCode.LOST);
            volume.reconfigure();
            writer.verify();
        }
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    void aHungEngineIsKilledAndItsAttachmentsGoOnUnnoticedOrStopUncleanly() throws IOException {
        List<Volume> volumes =
                List.of(rig.volume(16, a, b).attach(a), rig.volume(16, a, b).attach(a));
        Volume stopped = rig.volume(16, a, b).attach(a);
        Volume elsewhere = rig.volume(16, a, b).attach(b);
        ProcessId hung = a.engine();
        try (Writer first = new Writer(volumes.get(0).uri);
                Writer second = new Writer(volumes.get(1).uri)) {
            Programs.signal("STOP", hung);
            assertThat(stopped.stop(true)).isEqualTo(Volume.UNCLEAN);
            for (Volume volume : volumes) {
                Programs.eventually().until(() -> !volume.findings().isEmpty());
                assertThat(volume.findings()).containsOnly(volume.engineLost());
                volume.reconfigure();
            }
            first.verify();
            second.verify();
        }
        assertThat(hung.alive()).isFalse();
        assertThat(a.processes(stopped.attachment.value())).isEmpty();
        assertThat(elsewhere.findings()).isEmpty();
        volumes.forEach(Volume::detach);
        volumes.forEach(Volume::assertReplicasIdentical);
    }

    @Test
    void aRepeatedStartAfterASpliceAndACrashRunsNoEngineWithoutTheNewMember() throws IOException {
        Volume volume = rig.volume(16, a).attach(a);
        Volume.Rebuild rebuild = volume.prepareRebuild(b);
        assertThat(a.order(rebuild.copy())).isInstanceOf(Outcome.Copied.class);
        assertThat(a.order(rebuild.splice())).isEqualTo(Volume.DONE);
        a.engine().kill();
        a.restart();

        assertThat(Volume.codeOf(a.order(volume.lastStart))).isEqualTo(FailureCode.LOST);
    }

    @Test
    void anAttachmentWhoseFrontendDiedNeverResumes() throws IOException {
        Volume volume = rig.volume(16, a).attach(a);
        volume.frontend().kill();

        Programs.eventually()
                .until(() -> volume.findings()
                        .contains(new Finding.FrontendLost(volume.id, volume.attachment, volume.epoch)));
        assertThat(Volume.codeOf(a.order(volume.prepareEngine(true)))).isEqualTo(FailureCode.FRONTEND_LOST);
    }

    @Test
    void aHungReplicaIsReportedAndADetachWithItsIoHeldIsUnclean() throws IOException {
        Volume reported = rig.volume(16, a, b).attach(a);
        Volume held = rig.volume(16, a, b).attach(a);
        ProcessId hung = b.replicaServer();
        try (Client client = new Client(held.uri)) {
            Programs.signal("STOP", hung);
            client.submit("write 0 64k");

            assertThat(held.stop(true)).isEqualTo(Volume.UNCLEAN);
            assertThat(a.processes(held.attachment.value())).isEmpty();
            reported.awaitOnlyFault(reported.members.get(1).id(), Fault.Cause.UNREACHABLE);
        } finally {
            Programs.signal("CONT", hung);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReturnedReplicaGetsOnlyWhatItMissedEvenFromAnotherNodesEngine(boolean crashed) throws IOException {
        Volume volume = rig.volume(64, a, b).attach(a);
        volume.io("write -P 1 0 64k", "write -P 1 40M 64k", "flush");
        Volume.Replica dropped = volume.members.remove(1);
        if (crashed) {
            b.crashReplicaServer();
        }
        volume.terms = new EngineTerms(false, List.of(dropped.id()));
        volume.reconfigure();
        volume.io("write -P 2 4M 8k", "write -z 40M 4k");
        volume.detach();
        volume.attach(b);

        OperationId id = OperationId.next(StandInServer.IDS);
        assertThat(b.order(new Order.AlignLayers(
                        volume.id,
                        volume.epoch,
                        dropped.id(),
                        new Shape(volume.size, null),
                        id,
                        List.of(),
                        List.of(),
                        false)))
                .isEqualTo(Volume.DONE);
        Endpoint target = volume.export(dropped);
        Outcome copied = b.order(new Order.CatchUpReplica(
                volume.id, volume.epoch, volume.attachment, id, target, volume.lastStart.replicas(), List.of()));
        volume.io("write -P 3 8M 4k");

        assertThat(((Outcome.Copied) copied).copiedBytes()).isEqualTo(new Size(12 << 10));
        assertThat(b.order(new Order.RejoinReplica(
                        volume.id, volume.epoch, volume.attachment, id, target, EngineTerms.NONE)))
                .isEqualTo(Volume.DONE);
        volume.members.add(dropped);
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    void aNewEngineOvertakesACopyWhoseTargetHangs() throws IOException {
        Volume volume = rig.volume(64, a).attach(a);
        volume.io("write -P 4 0 64M");
        CompletableFuture<Outcome> copy = volume.startSlowly(volume.prepareRebuild(b));
        ProcessId hung = b.replicaServer();
        try (Writer writer = new Writer(volume.uri)) {
            Programs.signal("STOP", hung);
            rig.server.limitCopies(0);

            volume.reconfigure();

            assertThat(Volume.codeOf(Programs.answerOf(copy))).isEqualTo(FailureCode.STALE);
            writer.verify();
        } finally {
            Programs.signal("CONT", hung);
        }
    }

    @Test
    void aDeadTargetFailsOnlyTheCopyAndAnotherCanFollow() throws IOException {
        Volume volume = rig.volume(64, a).attach(a);
        volume.io("write -P 4 0 64M");
        Volume.Rebuild first = volume.prepareRebuild(b);
        CompletableFuture<Outcome> copy = volume.startSlowly(first);
        try (Writer writer = new Writer(volume.uri)) {
            b.crashReplicaServer();
            rig.server.limitCopies(0);

            assertThat(((Outcome.Failed) Programs.answerOf(copy)).faults())
                    .extracting(Fault::replicaId, Fault::cause)
                    .containsExactly(tuple(first.target().id(), Fault.Cause.UNREACHABLE));
            Volume.Rebuild second = volume.prepareRebuild(b);
            assertThat(a.order(second.copy())).isInstanceOf(Outcome.Copied.class);
            assertThat(a.order(second.splice())).isEqualTo(Volume.DONE);
            volume.members.add(second.target());
            writer.verify();
        }
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    void aWriteErrorWhileTheAgentIsDownHoldsTheWriteAndIsReportedLater(@TempDir Path scratch) throws IOException {
        Volume volume = rig.volume(16, a).moveTo(a);
        Endpoint sound = volume.prepareEngine(true).replicas().get(0);
        Endpoint flaky = new Endpoint(ReplicaId.next(StandInServer.IDS), "127.0.0.1", Programs.freePort());
        Path trigger = scratch.resolve("trigger");
        Path log = scratch.resolve("log");
        Process disk = startFlakyDisk(volume, flaky, trigger, log);
        try {
            volume.start(new Order.StartEngine(
                    volume.id,
                    volume.epoch,
                    volume.attachment,
                    volume.size,
                    List.of(sound, flaky),
                    true,
                    List.of(),
                    null,
                    null));
            a.kill();
            Files.createFile(trigger);
            CompletableFuture<?> write =
                    CompletableFuture.runAsync(() -> volume.io("write -P 6 0 64k"), Threads.spare());
            Programs.eventually().until(() -> Files.readString(log).contains("injecting"));
            Files.delete(trigger);
            a.start().awaitReady();
            volume.awaitOnlyFault(flaky.replicaId(), Fault.Cause.IO_ERROR);
            assertThat(write).isNotDone();
            assertThat(volume.reconfigure().faults())
                    .extracting(Fault::replicaId)
                    .containsExactly(flaky.replicaId());
            Programs.answerOf(write);
            volume.io("read -P 6 0 64k");
        } finally {
            disk.destroyForcibly();
        }
    }

    /** An NBD server whose writes fail while {@code trigger} exists. */
    private static Process startFlakyDisk(Volume volume, Endpoint at, Path trigger, Path log) throws IOException {
        Path ready = log.resolveSibling("pid");
        Process disk = new ProcessBuilder(
                        "nbdkit",
                        "--exit-with-parent",
                        "-i",
                        at.host(),
                        "-p",
                        Integer.toString(at.port()),
                        "-P",
                        ready.toString(),
                        "--filter=exportname",
                        "--filter=error",
                        "memory",
                        Long.toString(volume.size.bytes()),
                        "exportname-list=explicit",
                        "exportname=" + Endpoint.exportName(at.replicaId(), volume.epoch),
                        "error-pwrite-rate=100%",
                        "error-pwrite-file=" + trigger)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Programs.eventually().until(() -> Files.exists(ready));
        return disk;
    }
}
