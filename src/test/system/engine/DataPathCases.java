package system.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeCondition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Ledger;
import system.harness.NbdClient;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** What the engine does with bytes, judged by the replicas' files and by NBD's usual clients. */
public final class DataPathCases {
    private static final Size SMALL = Size.mebibytes(4);
    private static final int BLOCK_BYTES = 4096;

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_NODES;

    private final Cluster cluster = SHARED.get();

    @Test
    void overlappingWritesLeaveNoBlockDifferent() {
        List<Volume> volumes = volumes(Size.mebibytes(16), 3);
        List<ByteBuffer> versions = List.of(filled(1), filled(2));

        volumes.parallelStream()
                .forEach(volume -> Unchecked.run(() -> {
                    try (NbdClient client = NbdClient.open(volume.attach(cluster.node(1)))) {
                        for (long block = 0; block < 4000; block++) {
                            client.writeTogether(block * BLOCK_BYTES, versions);
                        }
                        client.flush();
                        assertThat(client.read(3999L * BLOCK_BYTES, BLOCK_BYTES))
                                .isIn(versions);
                    }
                }));

        volumes.forEach(Volume::detach);
        volumes.forEach(Volume::assertReplicasIdentical);
    }

    @Test
    void zeroesBesideAWriteInTheSameClusterDamageNoReplica() {
        List<String> commands = new ArrayList<>();
        List<String> checks = new ArrayList<>();
        for (int index = 0; index < 60; index++) {
            int offset = index << 16;
            String zeroes = List.of("-z -u", "-z", "-P 0").get(index % 3);
            commands.addAll(List.of(
                    "write -P 255 " + offset + " 64k",
                    "write -z " + offset + " 64k",
                    "aio_write -P 1 " + offset + " 4k",
                    "aio_write " + zeroes + " " + (offset + 8192) + " 4k",
                    "aio_flush"));
            checks.addAll(List.of("read -P 1 " + offset + " 4k", "read -P 0 " + (offset + 4096) + " 60k"));
        }
        commands.addAll(List.of("write -P 2 4M 4M", "flush"));
        List<Volume> volumes = volumes(Size.mebibytes(8), 3);

        volumes.parallelStream().forEach(volume -> io(volume.attach(cluster.node(1)), commands.toArray(String[]::new)));

        for (Volume volume : volumes) {
            io(volume.uri(), checks.toArray(String[]::new));
            volume.detach();
            volume.assertReplicasIdentical();
            volume.info()
                    .replicas()
                    .forEach(replica -> cluster.sandbox().run("qemu-img", "check", volume.file(replica)));
        }
    }

    @Test
    void whileEveryReplicaServerIsFrozenIoWaitsAndThenGoesOnWithNoErrorAndNoCopy() {
        List<Volume> volumes = List.of(cluster.createVolume("three", SMALL, 3), cluster.createVolume("one", SMALL, 1));
        List<Ledger> ledgers = volumes.stream()
                .map(volume -> Ledger.filled(volume.attach(cluster.node(1)), SMALL))
                .toList();
        List<VolumeInfo> before = volumes.stream().map(Volume::info).toList();
        List<Pid> servers = cluster.nodes().stream().map(Node::replicaServer).toList();

        try (VerifyingWriter first = VerifyingWriter.start(volumes.get(0).uri(), ledgers.get(0));
                VerifyingWriter second = VerifyingWriter.start(volumes.get(1).uri(), ledgers.get(1))) {
            first.awaitProgress();
            servers.forEach(Pid::freeze);
            Await.until(
                    "the writers to have waited for 10 s",
                    () -> Stream.of(first, second)
                            .allMatch(writer -> writer.currentPause().toSeconds() >= 10));
            for (Volume volume : volumes) {
                assertThat(volume.await("to be degraded", info -> info.health() == Health.DEGRADED)
                                .conditions())
                        .extracting(VolumeCondition::code)
                        .containsExactly(VolumeCondition.Code.IO_HELD);
            }
            servers.forEach(Pid::thaw);
            first.awaitProgress();
            second.awaitProgress();
        }

        assertThat(volumes)
                .map(volume -> volume.awaitHealthy().epoch())
                .isEqualTo(before.stream().map(VolumeInfo::epoch).toList());
        volumes.get(0).assertReplicasHold(ledgers.get(0), 3);
        volumes.get(1).assertReplicasHold(ledgers.get(1), 1);
    }

    @Test
    void theAttachmentEndsOnceTheHoldIsOverAndLosesNoFlushedWrite() {
        cluster.set("holdIoSeconds", 2);
        Volume volume = cluster.createVolume("data", SMALL, 1);
        Node client = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(client), SMALL);
        VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger);
        Pid server = volume.holders().get(0).replicaServer();

        server.freeze();
        volume.awaitFaulted();
        writer.stop();
        server.thaw();

        assertThat(writer.errors()).isNotEmpty();
        volume.awaitHealthy();
        assertThat(ledger.lostFlushedWrites(volume.attach(client))).isEmpty();
    }

    @Test
    void oneVolumesHeldFloodHoldsUpNoOtherOnTheSameEngine() {
        List<Volume> volumes = volumes(Size.mebibytes(64), 1);
        Volume held = volumes.get(0);
        Volume other = volumes.get(1);
        assertThat(held.holders()).isNotEqualTo(other.holders());
        volumes.forEach(volume -> volume.attach(cluster.node(1)));
        Pid server = held.holders().get(0).replicaServer();

        server.freeze();
        Program flood = cluster.sandbox()
                .start(List.of(
                        "qemu-io",
                        "-f",
                        "raw",
                        "-c",
                        "aio_write -P 1 0 32M",
                        "-c",
                        "aio_write -P 1 32M 32M",
                        "-c",
                        "aio_flush",
                        held.uri()));
        Ledger.filled(other.uri(), Size.mebibytes(64)).assertIntact(other.uri());
        assertThat(flood.isAlive()).isTrue();
        server.thaw();

        flood.succeed();
        io(held.uri(), "read -P 1 0 64M");
    }

    @Test
    void aDiscardFreesSpaceAndReadsAsZeroesOnEveryReplica() {
        for (Volume volume : volumes(Size.mebibytes(66), 3)) {
            io(volume.attach(cluster.node(2)), "write -P 7 0 66M", "flush");
            List<Path> files =
                    volume.info().replicas().stream().map(volume::file).toList();
            assertThat(files).allMatch(file -> usedMiB(file) >= 66);

            io(volume.uri(), "discard 1000 64M", "flush");

            assertThat(files).allMatch(file -> usedMiB(file) <= 3);
            for (Path file : files) {
                cluster.sandbox()
                        .run(
                                "qemu-io",
                                "-r",
                                "-U",
                                "-c",
                                "read -P 7 0 1000",
                                "-c",
                                "read -P 0 1000 64M",
                                "-c",
                                "read -P 7 67109864 1M",
                                file);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theUsualClientsAgreeWithTheEngineAndSparseCopiesStaySparse(boolean pastTheFrontend) throws IOException {
        Volume volume = cluster.createVolume("data", Size.gibibytes(5), 2);
        String front = volume.attach(cluster.node(1));
        String uri = pastTheFrontend ? volume.engineUri() : front;
        Sandbox sandbox = cluster.sandbox();
        Stream.of("flush", "fua", "trim", "zero", "multi-conn")
                .forEach(ability -> sandbox.run("nbdinfo", "--can", ability, uri));
        assertThat(sandbox.run("nbdinfo", "--list", uri.replaceFirst("///[^?]*", "///")))
                .contains(volume.info().attachment().id().value(), "base:allocation");

        io(
                uri,
                "write -P 1 4G 3M",
                "write -f -P 2 4100M 777",
                "write -z -u 4097M 1M",
                "write -z 0 64k",
                "read -P 0 4097M 1M",
                "read -P 2 4100M 777");
        sandbox.run(
                "fio",
                "--name=verify",
                "--ioengine=nbd",
                "--uri=" + uri,
                "--rw=randwrite",
                "--bsrange=512-2m",
                "--iodepth=16",
                "--size=16m",
                "--verify=crc32c");
        io(uri, "flush");
        Path image = sandbox.root().resolve("copy.raw");
        sandbox.run("nbdcopy", uri, image);

        assertThat(sandbox.run("nbdinfo", "--map", uri)
                        .lines()
                        .map(line -> line.strip().replaceAll(" +", " ")))
                .contains("4294967296 1048576 0 data", "4297064448 1048576 0 data");
        assertThat(usedMiB(image)).isBetween(2L, 20L);
        volume.info()
                .replicas()
                .forEach(replica -> sandbox.run("qemu-img", "compare", "-U", "-F", "raw", volume.file(replica), image));
        io(uri, "write -P 9 2G 8M");
        sandbox.run("nbdcopy", "--flush", image, uri);
        volume.info()
                .replicas()
                .forEach(replica -> sandbox.run("qemu-img", "compare", "-U", "-F", "raw", volume.file(replica), image));
        assertThat(volume.info().replicas()).allMatch(replica -> usedMiB(volume.file(replica)) <= 24);
        Files.delete(image);
    }

    @Test
    void aRebuildLeavesWhatTheSnapshotsHoldInThem() {
        Volume volume = cluster.createVolume("data", Size.mebibytes(16), 2);
        io(volume.attach(cluster.node(1)), "write -P 1 0 15M", "flush");
        cluster.cli("snapshot", "create", "data", "first").succeed();
        io(volume.uri(), "write -P 2 1M 64k", "discard 2M 1M", "flush");

        volume.setReplicaCount(3);
        volume.awaitHealthy();

        volume.assertReplicasIdentical();
        assertThat(volume.info().replicas()).allMatch(replica -> usedMiB(volume.file(replica)) <= 1);
    }

    @Test
    void aHungFrontendEndsItsAttachmentAlone() {
        List<Volume> volumes = volumes(SMALL, 2);
        Node node = cluster.node(3);
        List<Ledger> ledgers = volumes.stream()
                .map(volume -> Ledger.filled(volume.attach(node), SMALL))
                .toList();

        node.frontend(volumes.get(0).info().attachment().id()).orElseThrow().freeze();
        volumes.get(0).await("to be detached", info -> info.attachment() == null);

        ledgers.get(1).assertIntact(volumes.get(1).uri());
        ledgers.get(0).assertIntact(volumes.get(0).attach(node));
    }

    private List<Volume> volumes(Size size, int replicas) {
        return Stream.of("first", "second")
                .map(name -> cluster.createVolume(name, size, replicas))
                .toList();
    }

    private void io(String uri, String... commands) {
        cluster.sandbox()
                .run(Stream.concat(
                                Stream.of("qemu-io", "-f", "raw", "-t", "none", "-d", "unmap", uri),
                                Stream.of(commands).flatMap(command -> Stream.of("-c", command)))
                        .toArray());
    }

    private long usedMiB(Path file) {
        return Long.parseLong(
                cluster.sandbox().run("du", "--block-size=1M", file).split("\t", 2)[0]);
    }

    private static ByteBuffer filled(int value) {
        byte[] bytes = new byte[BLOCK_BYTES];
        Arrays.fill(bytes, (byte) value);
        return ByteBuffer.wrap(bytes);
    }
}
