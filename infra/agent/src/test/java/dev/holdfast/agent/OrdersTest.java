package dev.holdfast.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Every order, on real agents and storage processes, while nothing fails. */
@Timeout(120)
class OrdersTest {
    private static Rig rig;
    private static Node a;
    private static Node b;

    @BeforeAll
    static void startAgents(@TempDir Path root) throws IOException {
        rig = new Rig(root);
        a = rig.add("a", "a, with spaces and 100%25 " + "long ".repeat(25), "--join=" + StandInServer.JOIN_TOKEN);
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
    void writesReachEveryReplicaAndADeleteLeavesNothingBehind() throws IOException {
        Volume volume = rig.volume(32, a, b).attach(a);
        volume.io("write -P 7 1M 3M", "flush");
        volume.detach();

        volume.assertReplicasIdentical();
        Programs.succeed(
                "qemu-io",
                "-r",
                "-c",
                "read -P 7 1M 3M",
                volume.members.get(1).layer().toString());
        assertThat(a.processes(volume.attachment.value())).isEmpty();
        for (Volume.Replica replica : volume.members) {
            assertThat(volume.delete(replica)).isEqualTo(Volume.DONE);
            assertThat(volume.delete(replica)).isEqualTo(Volume.DONE);
            try (Stream<Path> files = Files.walk(replica.node().directory)) {
                assertThat(files.map(Path::toString))
                        .noneMatch(path ->
                                path.contains(replica.id().value()) || path.contains(volume.attachment.value()));
            }
        }
    }

    @Test
    void repeatedOrdersAreAnsweredAsBeforeAndKeepTheData() {
        Volume volume = rig.volume(16, a).attach(b);
        Volume.Replica replica = volume.members.get(0);
        volume.io("write -P 3 0 1M");
        ProcessId frontend = volume.frontend();

        assertThat(a.order(volume.createOrder(replica))).isEqualTo(Volume.DONE);
        assertThat(volume.export(replica)).isEqualTo(volume.lastStart.replicas().get(0));
        assertThat(b.order(volume.lastStart)).isEqualTo(new Outcome.Started(volume.uri, List.of(), volume.size));

        assertThat(volume.frontend()).isEqualTo(frontend);
        volume.io("read -P 3 0 1M");
        assertThat(volume.stop(false)).isEqualTo(Volume.UNCLEAN);
        assertThat(volume.stop(true)).isEqualTo(Volume.UNCLEAN);
    }

    @Test
    void aWriterNoticesNoReconfigureAndWithdrawnExportsAreNoIoErrors() throws IOException {
        Volume volume = rig.volume(16, a, b).attach(a);
        List<ProcessId> processes = List.of(a.engine(), volume.frontend());
        Outcome same = new Outcome.Started(volume.uri, List.of(), volume.size);
        try (Writer writer = new Writer(volume.uri)) {
            for (int round = 0; round < 10; round++) {
                assertThat(volume.reconfigure()).isEqualTo(same);
                writer.awaitProgress();
            }
            writer.verify();
        }
        assertThat(List.of(a.engine(), volume.frontend()))
                .as("the replicas change in place")
                .isEqualTo(processes);
        volume.detach();
        volume.assertReplicasIdentical();
        assertThat(volume.faults()).noneMatch(fault -> fault.cause() == Fault.Cause.IO_ERROR);
    }

    @Test
    void aDetachIsCleanWithABusyAndAnIdleClientConnected() throws IOException {
        Volume volume = rig.volume(16, a, b).attach(b);
        try (Client idle = new Client(volume.uri);
                Writer busy = new Writer(volume.uri)) {
            assertThat(idle.run("write -q -P 9 12M 1M")).isEmpty();
            busy.awaitProgress();
            volume.detach();
        }
        volume.assertReplicasIdentical();
        volume.attach(a).io("read -P 9 12M 1M");
    }

    @Test
    void replicasRebuiltUnderAWriterEndIdentical() throws IOException {
        Volume volume = rig.volume(64, a).attach(a);
        volume.io("write -P 5 16M 32M");
        try (Writer writer = new Writer(volume.uri)) {
            for (Node node : List.of(b, a)) {
                Volume.Rebuild rebuild = volume.prepareRebuild(node);
                for (Order order :
                        List.of(rebuild.copy(), rebuild.copy(), rebuild.splice(), rebuild.splice(), rebuild.copy())) {
                    assertThat(a.order(order))
                            .isInstanceOf(
                                    order instanceof Order.CopyReplica ? Outcome.Copied.class : Outcome.Done.class);
                }
                volume.members.add(rebuild.target());
                writer.awaitProgress();
            }
            writer.verify();
        }
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    void aLimitedCopyShowsItsProgressAndSpeedsUpWhenTheLimitIsLifted() {
        Volume volume = rig.volume(128, a).attach(a);
        volume.io("write -P 5 0 128M");
        Volume.Rebuild rebuild = volume.prepareRebuild(b);

        CompletableFuture<Outcome> copied = volume.startSlowly(rebuild);
        assertThat(rig.server.progress)
                .filteredOn(copy -> copy.operationId().equals(rebuild.copy().rebuildId()))
                .allSatisfy(copy -> {
                    assertThat(copy.progress().totalBytes()).isEqualTo(volume.size);
                    assertThat(copy.progress().copiedBytes().bytes()).isLessThan(volume.size.bytes() / 2);
                });
        rig.server.limitCopies(0);

        assertThat(Programs.answerOf(copied)).isInstanceOf(Outcome.Copied.class);
    }

    @Test
    void anEngineWithoutAFrontendResynchronisesMembersThatDiffer() {
        Volume volume = rig.volume(16, a, b, b);
        List<String> writes = List.of("write -P 1 0 1M", "write -P 2 512k 2M", "write -P 1 0 9M");
        for (int i = 0; i < writes.size(); i++) {
            Programs.succeed(
                    "qemu-io",
                    "-c",
                    writes.get(i),
                    volume.members.get(i).layer().toString());
        }
        volume.diverged = true;
        assertThat(volume.start(volume.moveTo(b).prepareEngine(false)).uri()).isNull();

        List<CompletableFuture<Outcome>> resyncs = volume.lastStart.replicas().stream()
                .skip(1)
                .map(target -> b.send(new Order.ResyncReplica(
                        volume.id, volume.epoch, volume.attachment, OperationId.next(StandInServer.IDS), target)))
                .toList();

        assertThat(resyncs.stream().map(Programs::answerOf)).hasOnlyElementsOfType(Outcome.Copied.class);
        volume.detach();
        volume.assertReplicasIdentical();
        Programs.succeed(
                "qemu-io",
                "-r",
                "-c",
                "read -P 1 0 1M",
                "-c",
                "read -P 0 1M 15M",
                volume.members.get(2).layer().toString());
    }

    @Test
    void aMemberKeepsItsDataWhileItIsResynchronisedUnderAWriter() throws IOException {
        Volume volume = rig.volume(64, a, b);
        volume.diverged = true;
        volume.attach(a).io("write -P 5 0 64M", "flush");
        Endpoint target = volume.lastStart.replicas().get(1);
        OperationId resync = OperationId.next(StandInServer.IDS);
        rig.server.limitCopies(1);

        try (Writer writer = new Writer(volume.uri)) {
            CompletableFuture<Outcome> done =
                    a.send(new Order.ResyncReplica(volume.id, volume.epoch, volume.attachment, resync, target));
            Programs.eventually()
                    .until(() -> rig.server.progress.stream()
                            .anyMatch(copy -> copy.operationId().equals(resync)));
            Programs.succeed(
                    "qemu-io",
                    "-r",
                    "-f",
                    "raw",
                    "-c",
                    "read -P 5 32M 32M",
                    "nbd://%s:%d/%s"
                            .formatted(
                                    target.host(),
                                    target.port(),
                                    Endpoint.exportName(target.replicaId(), volume.epoch)));
            rig.server.limitCopies(0);
            assertThat(Programs.answerOf(done)).isInstanceOf(Outcome.Copied.class);
            writer.verify();
        }
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    void aReplicaServerTakesMoreThanAHundredConnections() throws IOException {
        Volume volume = rig.volume(16, b).attach(a);
        Endpoint server = volume.lastStart.replicas().get(0);
        List<Socket> others = new ArrayList<>();
        try {
            while (others.size() < 120) {
                Socket socket = new Socket(InetAddress.getByName(server.host()), server.port());
                others.add(socket);
                socket.setSoTimeout((int) Programs.PATIENCE.toMillis());
                assertThat(socket.getInputStream().readNBytes(8))
                        .asString(UTF_8)
                        .isEqualTo("NBDMAGIC");
            }
            volume.reconfigure();
            volume.io("write -P 1 0 1M");
        } finally {
            for (Socket socket : others) {
                socket.close();
            }
        }
    }

    @Test
    void noEngineStartsOnAMemberOfAnotherSizeAndNobodyElseWritesToAServedReplica() {
        Volume volume = rig.volume(32, a).moveTo(a);
        Volume small = rig.volume(16, b).attach(b);
        List<Endpoint> members = List.of(
                volume.prepareEngine(true).replicas().get(0),
                small.lastStart.replicas().get(0));

        Outcome answer = a.order(new Order.StartEngine(
                volume.id, volume.epoch, volume.attachment, volume.size, members, true, List.of(), null, null));

        assertThat(((Outcome.Failed) answer).faults()).singleElement().satisfies(fault -> {
            assertThat(fault.replicaId()).isEqualTo(small.members.get(0).id());
            assertThat(fault.detail()).contains("bytes");
        });
        assertThat(Programs.run(
                                "qemu-io",
                                "-c",
                                "write 0 4k",
                                small.members.get(0).layer().toString())
                        .err())
                .contains("lock");
    }

    @Test
    void afterAFailoverTheOldClientHasNoWriteAcknowledged() throws IOException {
        Volume volume = rig.volume(16, a, b).attach(a);
        AttachmentId old = volume.attachment;
        try (Client fenced = new Client(volume.uri)) {
            volume.attach(a).io("write -P 2 0 1M");
            fenced.submit("write -q -P 1 0 1M");
            Programs.eventually()
                    .until(() -> volume.findings().stream()
                            .anyMatch(finding -> finding.attachmentId().equals(old)));

            assertThat(Volume.withoutDrops(a.order(new Order.StopAttachment(volume.id, volume.epoch, old, false))))
                    .isEqualTo(Volume.UNCLEAN);
            assertThat(fenced.awaitPrompt()).contains("write failed");
        }
        volume.io("read -P 2 0 1M");
    }

    @Test
    void verifyTellsASoundReplicaFromADamagedOrMissingOne() throws IOException {
        Volume volume = rig.volume(16, b);
        Volume.Replica replica = volume.members.get(0);
        Order verify = new Order.VerifyReplica(volume.id, volume.epoch, replica.id(), volume.size);
        assertThat(b.order(verify)).isEqualTo(Volume.DONE);

        Files.writeString(replica.layer(), "not an image");
        assertThat(Volume.codeOf(b.order(verify))).isEqualTo(FailureCode.ERROR);

        Files.delete(replica.layer());
        assertThat(Volume.codeOf(b.order(verify))).isEqualTo(FailureCode.MISSING);
    }

    @Test
    void aLateCreatePutsNoEmptyReplicaWhereOneThatWasServedHasVanished() throws IOException {
        Volume volume = rig.volume(16, a).attach(a);
        volume.detach();
        Volume.Replica replica = volume.members.get(0);
        Directories.remove(a.directoryOf(replica.id()));

        assertThat(Volume.codeOf(a.order(volume.createOrder(replica)))).isEqualTo(FailureCode.MISSING);
        assertThat(a.directoryOf(replica.id())).doesNotExist();
    }

    @Test
    void ordersForAnotherNodeOrVolumeLeaveAReplicaAlone() {
        Volume volume = rig.volume(16, b);
        Volume.Replica replica = volume.members.get(0);
        Order delete = new Order.DeleteReplica(volume.id, volume.epoch, replica.id());

        assertThat(Volume.codeOf(Programs.answerOf(rig.server.send(b.name, rig.server.idOf(a.name), delete))))
                .isEqualTo(FailureCode.WRONG_IDENTITY);
        assertThat(Volume.codeOf(rig.volume(16).delete(replica))).isEqualTo(FailureCode.WRONG_IDENTITY);
        assertThat(replica.layer()).exists();
    }
}
