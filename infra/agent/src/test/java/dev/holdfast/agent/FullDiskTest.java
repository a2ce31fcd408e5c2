package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.SmallDisk;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.agent.store.DiskCapacities;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Size;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes whose one file system, with the data directory and the replicas, is full to the last block. */
@Timeout(120)
class FullDiskTest {
    @TempDir
    Path root;

    @Test
    void whenEveryDiskIsFullWritesFailTheReplicasStayEqualReadsWorkAndWritesResume() throws IOException {
        try (SmallDisk first = new SmallDisk(root.resolve("a"));
                SmallDisk second = new SmallDisk(root.resolve("b"));
                Rig rig = new Rig(root)) {
            Node a = rig.add("a");
            Volume volume = rig.volume(16, a, rig.add("b")).attach(a);
            // The cluster at 4160k splits the later write in two. The first disk has room for the small part alone.
            volume.io("write -P 1 0 1M", "write -P 1 4160k 64k", "flush");
            Path spare = Files.write(first.path.resolve("spare"), new byte[512 << 10]);
            first.fill();
            second.fill();
            Files.delete(spare);

            try (Client client = new Client(volume.uri)) {
                client.submit("write 4M 1M");
                volume.io("read -P 1 0 1M");
                assertThat(client.awaitPrompt()).contains("No space left on device");
            }
            volume.assertReplicasServeTheSame();
            a.engine().kill();
            assertThat(volume.reconfigure().faults()).isEmpty();
            first.makeRoom();
            second.makeRoom();
            volume.io("write -P 2 4M 1M", "flush", "read -P 2 4M 1M");

            first.fill();
            CompletableFuture<?> write =
                    CompletableFuture.runAsync(() -> volume.io("write -P 3 8M 1M", "flush"), Threads.spare());
            Programs.eventually()
                    .until(() -> volume.faults().stream().anyMatch(fault -> fault.cause() == Fault.Cause.IO_ERROR));
            assertThat(volume.faults())
                    .as("a disk that is full alone is at fault")
                    .filteredOn(fault -> fault.cause() == Fault.Cause.IO_ERROR)
                    .extracting(Fault::replicaId)
                    .containsOnly(volume.members.remove(0).id());
            volume.reconfigure();
            Programs.answerOf(write);
            volume.reconfigure();
            assertThat(volume.stop(true)).isEqualTo(Volume.CLEAN);
        }
    }

    @Test
    void aFullNodeRestartsAndStopsWithdrawsAndDeletesWhileEveryFreedBlockIsTaken() throws IOException {
        try (SmallDisk disk = new SmallDisk(root.resolve("a"));
                Rig rig = new Rig(root)) {
            Node node = rig.add("a");
            Volume kept = rig.volume(16, node).attach(node);
            Volume doomed = rig.volume(16, node).attach(node);
            kept.io("write -P 1 0 1M");
            doomed.io("write -P 2 0 8M");

            disk.fill();
            node.restart();
            for (Volume volume : List.of(kept, doomed)) {
                disk.fill();
                assertThat(volume.stop(true)).isEqualTo(Volume.CLEAN);
                disk.fill();
                volume.withdraw();
            }
            disk.fill();
            node.crashReplicaServer();
            disk.fill();
            kept.attach(node).io("read -P 1 0 1M");
            disk.fill();
            assertThat(doomed.delete(doomed.members.get(0))).isEqualTo(Volume.DONE);

            kept.io("write -P 3 4M 4M", "flush", "read -P 3 4M 4M");
            assertThat(kept.findings()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachMergeOnAFullDiskEndsWithTheSameBytesInLessSpace(boolean attached) throws IOException {
        try (SmallDisk disk = new SmallDisk(root.resolve("a"));
                Rig rig = new Rig(root)) {
            Node node = rig.add("a");
            Volume volume = rig.volume(1024, node);
            SnapshotId first = snapshotAfter(volume, "write -P 1 0 4M", "write -P 1 600M 1M");
            SnapshotId second = snapshotAfter(volume, "write -P 2 3M 4M", "write -z 1M 1M");
            expand(volume, Size.gibibytes(2));
            SnapshotId third = snapshotAfter(volume, "write -P 3 6M 3M");
            expand(volume, Size.gibibytes(3));
            volume.attach(node).io("write -P 4 8M 3M", "flush");
            if (!attached) {
                volume.detach();
            }

            for (SnapshotId snapshot : List.of(second, third, first)) {

                disk.fill();
                assertThat(node.order(merge(volume, snapshot))).isInstanceOf(Outcome.Layered.class);
            }

            assertThat(usedMebibytes(volume)).isEqualTo(11);
            if (!attached) {
                volume.attach(node);
            }
            volume.io(
                    "read -P 1 0 1M",
                    "read -P 0 1M 1M",
                    "read -P 1 2M 1M",
                    "read -P 2 3M 3M",
                    "read -P 3 6M 2M",
                    "read -P 4 8M 3M",
                    "read -P 0 11M 1M",
                    "read -P 1 600M 1M");
        }
    }

    @Test
    void aMergeLeavesThePromisedSpaceAloneAndLosesNoWriteOfAClient() throws IOException {
        try (SmallDisk disk = new SmallDisk(root.resolve("a"));
                Rig rig = new Rig(root)) {
            Node node = rig.add("a");
            Volume volume = rig.volume(10, node);
            SnapshotId snapshot = snapshotAfter(volume, "write -P 1 0 10M");
            Path lower = Files.createLink(
                    disk.path.resolve("lower"), volume.members.get(0).layer());
            volume.attach(node);

            try (Writer writer = new Writer(volume.uri)) {
                assertThat(node.order(merge(volume, snapshot))).isInstanceOf(Outcome.Layered.class);
                writer.verify();
            }

            volume.io("read -P 1 8M 2M");
            assertThat(Qcow2.usage(List.of(lower)).get(0).bytes())
                    .as("it was emptied, not copied")
                    .isLessThan(1 << 20);
        }
    }

    /** As after each backup. On the root disk, what this volume has not been promised is the kubelet's. */
    @Test
    void aSmallLayerIsCopiedDownThoughTheDiskHasPromisedAllThatItOffers() throws IOException {
        try (Rig rig = new Rig(root)) {
            Node node = rig.add("a");
            Volume volume = rig.volume((int) ((root.toFile().getUsableSpace() >> 20) * 9 / 10), node);
            SnapshotId first = snapshotAfter(volume, "write -P 1 0 8M");
            Path lower = Files.createLink(
                    root.resolve("lower"), volume.members.get(0).layer());
            snapshotAfter(volume, "write -P 2 7M 2M");

            assertThat(node.order(merge(volume, first))).isInstanceOf(Outcome.Layered.class);

            assertThat(Qcow2.usage(List.of(lower)).get(0).bytes() >> 20)
                    .as("the larger layer stays where it is")
                    .isEqualTo(9);
            volume.attach(node).io("read -P 1 0 7M", "read -P 2 7M 2M");
        }
    }

    /** The lower layer's space shows how far the merge has come. */
    @Test
    void aMergeOnAFullDiskSurvivesCrashesHalfway() throws IOException {
        try (SmallDisk disk = new SmallDisk(root.resolve("a"));
                Rig rig = new Rig(root)) {
            Node node = rig.add("a");
            Volume volume = rig.volume(32, node);
            SnapshotId snapshot = snapshotAfter(volume, "write -P 1 0 16M");
            volume.attach(node).io("write -P 2 15M 4M");
            volume.detach();
            List<Path> lower = List.of(Files.createLink(
                    disk.path.resolve("lower"), volume.members.get(0).layer()));
            disk.fill();

            CompletableFuture<Outcome> answer = node.send(merge(volume, snapshot));
            for (int leftMebibytes : List.of(14, 9, 4)) {
                Programs.eventually()
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> Qcow2.usage(lower).get(0).bytes() >> 20 < leftMebibytes);
                node.kill();
                node.replicaServer().kill();

                node.start().awaitReady();
            }

            assertThat(Programs.answerOf(answer)).isInstanceOf(Outcome.Layered.class);
            assertThat(usedMebibytes(volume)).isEqualTo(19);
            volume.attach(node).io("read -P 1 0 15M", "read -P 2 15M 4M", "read -P 0 19M 13M");
        }
    }

    @Test
    void aDiskOffersWhatItHasForReplicasAndTheRootDiskLeavesAFifthFree() throws IOException {
        try (SmallDisk disk = new SmallDisk(root.resolve("a"));
                Rig rig = new Rig(root)) {
            Files.write(disk.path.resolve("other"), new byte[4 << 20]);
            Node node = rig.add("a");
            Size offered = node.awaitReady().capacity();
            assertThat(offered)
                    .as("24Mi, less the other file, the reserves and the headroom")
                    .isEqualTo(Size.mebibytes(16));

            rig.volume(16, node).attach(node).io("write -P 1 0 16M", "flush");
            node.restart();

            assertThat(node.capacity()).isEqualTo(offered);
            assertThat(DiskCapacities.leftForKubelet(disk.path)).isEqualTo(Size.ZERO);
            assertThat(DiskCapacities.leftForKubelet(Path.of("/")).bytes())
                    .isCloseTo(new File("/").getTotalSpace() / 5, within(100L));
        }
    }

    private static long usedMebibytes(Volume volume) throws IOException {
        return DiskCapacities.usedBy(List.of(volume.members.get(0).layer().getParent()))
                        .bytes()
                >> 20;
    }

    private static SnapshotId snapshotAfter(Volume volume, String... writes) {
        Volume.Replica replica = volume.members.get(0);
        SnapshotId snapshot = SnapshotId.next(StandInServer.IDS);
        volume.attach(replica.node()).io(writes);
        volume.detach();
        assertThat(replica.node()
                        .order(new Order.AddLayer(
                                volume.id, volume.epoch, replica.id(), new Shape(volume.size, null), snapshot, false)))
                .isInstanceOf(Outcome.Layered.class);
        return snapshot;
    }

    private static void expand(Volume volume, Size size) {
        Volume.Replica replica = volume.members.get(0);
        replica.node()
                .order(new Order.PrepareExpansion(
                        volume.id, volume.epoch, replica.id(), new Shape(volume.size, null), size));
        volume.size = size;
        assertThat(replica.node()
                        .order(new Order.ReshapeReplica(volume.id, volume.epoch, replica.id(), new Shape(size, null))))
                .isInstanceOf(Outcome.Layered.class);
    }

    private static Order merge(Volume volume, SnapshotId snapshot) {
        return new Order.MergeLayer(
                volume.id,
                volume.epoch,
                volume.members.get(0).id(),
                new Shape(volume.size, null),
                OperationId.next(StandInServer.IDS),
                snapshot);
    }
}
