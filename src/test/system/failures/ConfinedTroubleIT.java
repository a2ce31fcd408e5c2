package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.SharedCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** What goes wrong with one volume or one disk, or merely happens to several at once, harms no other. */
final class ConfinedTroubleIT {
    private static final Size SIZE = Size.mebibytes(8);
    private static final SnapshotName SNAPSHOT = new SnapshotName("kept");
    private static final int CLUSTER_BYTES = 64 << 10;

    /** Each agent has mounts of its own, so that a test can make its disk read-only. */
    @RegisterExtension
    static final SharedCluster SHARED =
            new SharedCluster(Cluster.ofNodes(3).agentPrefix(node -> List.of("unshare", "--map-root-user", "--mount")));

    private final Cluster cluster = SHARED.get();

    @Test
    void volumesThatDeleteSnapshotsAndAreClonedAtOnceDoNotNoticeEachOther() {
        List<Pid> servers = replicaServers();
        List<CompletableFuture<Void>> running = cluster.nodes().stream()
                .map(node -> CompletableFuture.runAsync(() -> snapshotAndClone(node), task -> new Thread(task).start()))
                .toList();

        running.forEach(CompletableFuture::join);

        assertThat(replicaServers()).isEqualTo(servers);
    }

    private void snapshotAndClone(Node node) {
        Volume volume = cluster.createVolume("on-" + node, SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(node), SIZE);
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            for (int round = 0; round < 4; round++) {
                cluster.succeed(cluster.api().snapshots().take(volume.name(), SNAPSHOT, Cluster.WAIT));
                cluster.succeed(cluster.api().snapshots().delete(volume.name(), SNAPSHOT, Cluster.WAIT));
            }
            writer.awaitProgress();
        }
        Volume clone = cluster.volume("clone-" + node);
        cluster.succeed(cluster.api()
                .createVolume(
                        clone.name(),
                        new VolumeRequest(null, 2, null, null, SourceRequest.of(volume.name(), null)),
                        Cluster.WAIT));
        volume.await("to lose the clone's snapshot", info -> info.snapshotCount() == 0);
        assertThat(volume.events("replica.failed")).isEmpty();
        volume.assertReplicasHold(ledger, 3);
        clone.assertReplicasHold(ledger, 2);
    }

    @Test
    void aCorruptImageCostsItsOwnReplicaAndHoldsUpNoOtherVolume() throws IOException {
        Node node = cluster.node(1);
        List<Pid> servers = replicaServers();
        cluster.set("rebuildsPerNode", 0);
        Volume corrupt = cluster.createVolume("corrupt", SIZE, 3);
        Volume other = cluster.createVolume("other", SIZE, 3);
        Ledger others = Ledger.filled(other.attach(node), SIZE);
        cluster.succeed(cluster.api().snapshots().take(other.name(), SNAPSHOT, Cluster.WAIT));
        corrupt.attach(node);
        // In a new image, the refcount table and its first block follow the header.
        try (FileChannel file = FileChannel.open(corrupt.file(corrupt.replicaOn(node)), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.allocate(2 * CLUSTER_BYTES), CLUSTER_BYTES);
        }

        Ledger ledger = Ledger.filled(corrupt.uri(), SIZE);
        corrupt.awaitDropped(node);
        assertThat(FileTree.text(node.directory().resolve("replica-server.log")))
                .contains("Marking image as corrupt");
        cluster.succeed(cluster.api().snapshots().delete(other.name(), SNAPSHOT, Cluster.WAIT));
        cluster.succeed(cluster.api().snapshots().take(other.name(), SNAPSHOT, Cluster.WAIT));
        other.detach();

        other.assertReplicasHold(others, 3);
        other.delete();
        Await.until("only the corrupt replica to be left", () -> node.replicas().size() == 1);
        corrupt.removeReplica(corrupt.replicaOn(node).id());
        Await.until("that to be deleted too", () -> node.replicas().isEmpty());
        corrupt.assertReplicasHold(ledger, 2);
        assertThat(replicaServers()).isEqualTo(servers);
    }

    @Test
    void aReadOnlyDiskIsMarkedAndPassedOverAndAnOrderThatItFailsIsShown() {
        Volume old = cluster.createVolume("old", SIZE, 3);
        Volume heavy = cluster.createVolume("heavy", Size.gibibytes(1), 2);
        Node emptiest = heavy.bystander();
        Path disk = FileTree.children(emptiest.directory().resolve("disks")).get(0);

        onHost(emptiest, "mount --bind \"$0\" \"$0\" && mount -o remount,bind,ro \"$0\"", disk);

        assertThat(cluster.awaitDifference(emptiest, "read-only-disk").path()).isEqualTo(disk.toString());
        assertThat(cluster.createVolume("new", SIZE, 2).holders()).doesNotContain(emptiest);
        assertThat(Cluster.problemOf(() -> cluster.volume("wide").beginCreate(SIZE, 3))
                        .detail())
                .contains(emptiest + ": a disk takes no writes");
        OperationInfo delete = old.beginDelete();
        Await.until(
                "the operation to show the order",
                () -> cluster.api().operation(delete.id(), Duration.ZERO).waitingOn(),
                text -> text != null
                        && text.contains(emptiest + ", where the order delete-replica keeps failing")
                        && text.contains("Read-only file system"));
        assertThat(cluster.cli("node", "get", emptiest).printed())
                .contains("read-only-disk", "failing-order", delete.id().value());

        onHost(emptiest, "umount --lazy \"$0\"", disk);

        Await.until(
                "the node to be in order",
                () -> cluster.info(emptiest).differences().isEmpty());
        assertThat(cluster.createVolume("wide", SIZE, 3).holders()).contains(emptiest);
    }

    private void onHost(Node node, String script, Path argument) {
        cluster.sandbox()
                .run(
                        "nsenter",
                        "--target",
                        node.agent().value(),
                        "--user",
                        "--mount",
                        "--preserve-credentials",
                        "sh",
                        "-c",
                        script,
                        argument);
    }

    private List<Pid> replicaServers() {
        return cluster.nodes().stream().map(Node::replicaServer).toList();
    }
}
