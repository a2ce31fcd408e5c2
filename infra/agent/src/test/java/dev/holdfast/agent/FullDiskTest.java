package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.SmallDisk;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.order.Fault;
import java.io.IOException;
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
    void whenEveryDiskIsFullWritesFailReadsWorkNoReplicaIsBlamedAndWritesResume() throws IOException {
        try (SmallDisk first = new SmallDisk(root.resolve("a"));
                SmallDisk second = new SmallDisk(root.resolve("b"));
                Rig rig = new Rig(root)) {
            Node a = rig.add("a");
            Volume volume = rig.volume(16, a, rig.add("b")).attach(a);
            volume.io("write -P 1 0 1M", "flush");
            first.fill();
            second.fill();

            // The gate would give the same answer, after trying for 30 s.
            try (Client direct = new Client(volume.uri.replace("gate.sock", "frontend.sock"))) {
                assertThat(direct.run("write 4M 1M")).contains("No space left on device");
            }
            volume.io("read -P 1 0 1M");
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
}
