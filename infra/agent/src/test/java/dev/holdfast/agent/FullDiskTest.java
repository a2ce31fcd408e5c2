package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.SmallDisk;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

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

    @Test
    void aMergeWithoutRoomCopiesNothingAndOneThatOnlyOverwritesFreesAFullDisk() throws IOException {
        try (SmallDisk disk = new SmallDisk(root.resolve("a"));
                Rig rig = new Rig(root)) {
            Node node = rig.add("a");
            Volume growing = rig.volume(16, node);
            Volume overwritten = rig.volume(16, node);
            Order grow = mergeAfter(growing, "write -P 1 0 1M", "write -P 2 8M 4M");
            Order overwrite = mergeAfter(overwritten, "write -P 1 0 4M", "write -P 2 0 4M");
            Path spare = Files.write(disk.path.resolve("spare"), new byte[2 << 20]);
            disk.fill();
            Files.delete(spare);
            long layerBytes = Files.size(growing.members.get(0).layer());

            assertThat(node.order(grow))
                    .isInstanceOfSatisfying(
                            Outcome.Failed.class,
                            failed -> assertThat(failed.detail()).contains("no room for the merge"));
            assertThat(growing.members.get(0).layer()).hasSize(layerBytes);
            assertThat(node.order(overwrite)).isInstanceOf(Outcome.Layered.class);
            assertThat(node.order(grow)).isInstanceOf(Outcome.Layered.class);
            growing.attach(node).io("read -P 1 0 1M", "read -P 2 8M 4M");
            overwritten.attach(node).io("read -P 2 0 4M");
        }
    }

    /** The order to merge a snapshot that is taken between these writes. */
    private static Order mergeAfter(Volume volume, String before, String after) {
        Volume.Replica replica = volume.members.get(0);
        Shape shape = new Shape(volume.size, null);
        SnapshotId snapshot = SnapshotId.next(StandInServer.IDS);
        volume.attach(replica.node()).io(before);
        volume.detach();
        assertThat(replica.node()
                        .order(new Order.AddLayer(volume.id, volume.epoch, replica.id(), shape, snapshot, false)))
                .isInstanceOf(Outcome.Layered.class);
        volume.attach(replica.node()).io(after);
        volume.detach();
        return new Order.MergeLayer(
                volume.id, volume.epoch, replica.id(), shape, OperationId.next(StandInServer.IDS), snapshot);
    }
}
