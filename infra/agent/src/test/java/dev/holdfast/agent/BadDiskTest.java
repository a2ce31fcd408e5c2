package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Client;
import dev.holdfast.agent.rig.FaultyDisk;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Disks that hang or fail under a replica server that goes on answering. */
@Timeout(120)
class BadDiskTest {
    private static Rig rig;
    private static Node node;

    @TempDir
    Path scratch;

    @BeforeAll
    static void startAgent(@TempDir Path root) throws IOException {
        rig = new Rig(root);
        node = rig.add("a");
    }

    @BeforeEach
    void needFuse() {
        FaultyDisk.assumeAvailable();
    }

    @AfterAll
    static void stopAgent() throws IOException {
        rig.close();
    }

    @Test
    void aHungDiskHoldsTheWriteAndFailsItsReplicaButASlowOneFailsNothing() throws IOException {
        Volume volume = rig.volume(8, node, node, node);
        Volume other = rig.volume(8, node);
        Volume.Replica hung = volume.members.get(2);
        try (FaultyDisk hanging = new FaultyDisk(volume, hung, scratch);
                FaultyDisk slow = new FaultyDisk(other, other.members.get(0), scratch);
                Writer busy = new Writer(other.attach(node).uri)) {
            volume.attach(node);
            slow.begin(FaultyDisk.Trouble.SLOW);
            hanging.begin(FaultyDisk.Trouble.HUNG);
            CompletableFuture<?> write =
                    CompletableFuture.runAsync(() -> volume.io("write -P 1 0 64k", "flush"), Threads.spare());
            volume.awaitOnlyFault(hung.id(), Fault.Cause.UNREACHABLE);
            assertThat(volume.faults()).allMatch(fault -> fault.detail().contains("disk hangs"));
            assertThat(write).as("two of three replicas are not enough").isNotDone();
            volume.members.remove(hung);
            volume.reconfigure();
            CompletableFuture<Outcome> withdrawn =
                    node.send(new Order.WithdrawExport(volume.id, volume.epoch, hung.id()));
            Programs.answerOf(write);
            volume.io("read -P 1 0 64k");
            assertThat(withdrawn).isNotDone();

            slow.end(FaultyDisk.Trouble.SLOW);
            hanging.end(FaultyDisk.Trouble.HUNG);
            assertThat(Programs.answerOf(withdrawn)).isEqualTo(Volume.DONE);
            busy.verify();
            assertThat(other.findings()).isEmpty();
            other.detach();
        }
    }

    @Test
    void anUnreadableSectorIsReadFromAnotherReplicaAndWrittenAgain() throws IOException {
        Volume volume = rig.volume(8, node, node);
        Volume other = rig.volume(8, node);
        Volume.Replica bad = volume.members.get(0);
        Programs.succeed(
                "qemu-io",
                "-c",
                "write -P %d 0 8M".formatted(FaultyDisk.PATTERN),
                volume.members.get(1).layer().toString());
        try (FaultyDisk disk = new FaultyDisk(volume, bad, scratch);
                Writer busy = new Writer(other.attach(node).uri)) {
            disk.begin(FaultyDisk.Trouble.BAD_SECTOR);
            volume.attach(node).io("read -P %d 4M 4k".formatted(FaultyDisk.PATTERN));
            volume.io("read -P %d 1M 4k".formatted(FaultyDisk.PATTERN));
            assertThat(disk.has(FaultyDisk.Trouble.BAD_SECTOR))
                    .as("the write has mended the sector")
                    .isFalse();
            assertThat(volume.findings()).isEmpty();
            busy.verify();
            assertThat(other.findings()).isEmpty();
        }
    }

    @Test
    void aFailedFlushFailsItsReplicaEvenIfTheEngineDiesBeforeItCanSaySo() throws IOException {
        Volume volume = rig.volume(8, node, node);
        Volume.Replica bad = volume.members.get(1);
        try (FaultyDisk disk = new FaultyDisk(volume, bad, scratch);
                Client client = new Client(volume.attach(node).uri)) {
            assertThat(client.run("write -q 0 64k")).isEmpty();
            ProcessId engine = node.engine();
            node.kill();
            disk.begin(FaultyDisk.Trouble.ONE_BAD_FLUSH);
            client.submit("flush");
            Programs.eventually().until(() -> !disk.has(FaultyDisk.Trouble.ONE_BAD_FLUSH));
            engine.kill();
            node.start().awaitReady();
            volume.reconfigure();
            volume.awaitOnlyFault(bad.id(), Fault.Cause.IO_ERROR);
            volume.members.remove(bad);
            volume.reconfigure();
            assertThat(client.awaitPrompt()).isEmpty();
        }
    }

    @Test
    void aReplicaWhoseLastFlushFailsStaysDirty() throws IOException {
        Volume volume = rig.volume(8, node);
        Volume.Replica bad = volume.members.get(0);
        try (FaultyDisk disk = new FaultyDisk(volume, bad, scratch);
                Client client = new Client(volume.attach(node).uri)) {
            assertThat(client.run("write -q 0 64k")).isEmpty();
            // An engine that is stopped would flush.
            node.engine().kill();
            assertThat(volume.stop(false)).isEqualTo(Volume.UNCLEAN);
            disk.begin(FaultyDisk.Trouble.ONE_BAD_FLUSH);

            Outcome answer = node.order(new Order.WithdrawExport(volume.id, volume.epoch, bad.id()));

            assertThat(((Outcome.Failed) answer).faults())
                    .extracting(Fault::cause)
                    .containsExactly(Fault.Cause.IO_ERROR);
            assertThat(bad.layer().resolveSibling("replica.json")).content().contains(volume.attachment.value());
        }
    }
}
