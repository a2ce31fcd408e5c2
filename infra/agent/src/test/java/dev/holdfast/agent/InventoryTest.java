package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What an agent says that it holds, and the orders that mend a difference. */
@Timeout(120)
class InventoryTest {
    private static Rig rig;
    private static Node node;

    @BeforeAll
    static void startAgent(@TempDir Path root) throws IOException {
        rig = new Rig(root);
        node = rig.add("a");
    }

    @AfterAll
    static void stopAgent() throws IOException {
        rig.close();
    }

    @Test
    void anOrphanThatWasCopiedBackIsListedAndDeletedButStrangersAreOnlyListed(@TempDir Path backup) throws IOException {
        Volume volume = rig.volume(16, node, node);
        Volume.Replica orphan = volume.members.get(0);
        Volume.Replica foreign = volume.members.get(1);
        Path directory = node.directoryOf(orphan.id());
        Programs.succeed(
                "cp", "-a", directory.toString(), backup.resolve("copy").toString());
        assertThat(volume.delete(orphan)).isEqualTo(Volume.DONE);
        Path renamed = directory.resolveSibling("backup");
        Programs.succeed("cp", "-a", backup.resolve("copy").toString(), renamed.toString());
        Programs.succeed("cp", "-a", backup.resolve("copy").toString(), directory.toString());
        Path stamp = node.directoryOf(foreign.id()).resolve("replica.json");
        Files.writeString(
                stamp,
                Files.readString(stamp)
                        .replace(
                                rig.server.cluster.value(),
                                ClusterId.next(StandInServer.IDS).value()));
        Path note = Files.writeString(directory.resolveSibling("notes.txt"), "mine");

        Inventory inventory = node.awaitInventory(found -> strangers(found).contains(note));

        assertThat(strangers(inventory)).contains(renamed, stamp.getParent());
        assertThat(inventory.replicas())
                .filteredOn(replica -> replica.volumeId().equals(volume.id))
                .containsExactly(new Inventory.HeldReplica(volume.id, orphan.id(), directory.toString()));
        assertThat(inventory.disks()).singleElement().satisfies(disk -> {
            assertThat(disk.id()).isEqualTo(node.disk());
            assertThat(disk.freeBytes().bytes()).isBetween(1L, disk.totalBytes().bytes());
        });
        assertThat(volume.delete(orphan)).isEqualTo(Volume.DONE);
        assertThat(Volume.codeOf(volume.delete(foreign))).isEqualTo(FailureCode.WRONG_IDENTITY);
        assertThat(directory).doesNotExist();
        assertThat(List.of(renamed, note, foreign.layer())).allMatch(Files::exists);
    }

    @Test
    void replicasWhoseFilesWereRemovedOrReplacedWhileServedAreMissingAndCanBeDeleted() throws IOException {
        Volume volume = rig.volume(16, node, node, node, node, node, node).attach(node);
        List<Volume.Replica> lost = List.copyOf(volume.members.subList(1, 6));
        Directories.remove(node.directoryOf(lost.get(0).id()));
        Files.delete(lost.get(1).layer());
        Files.delete(lost.get(2).layer());
        Files.delete(lost.get(2).layer().resolveSibling("replica.json"));
        Path copy = Files.copy(lost.get(3).layer(), lost.get(3).layer().resolveSibling("copy"));
        Files.move(copy, lost.get(3).layer(), StandardCopyOption.ATOMIC_MOVE);
        Path unstamped = lost.get(4).layer();
        Files.delete(unstamped.resolveSibling("replica.json"));
        volume.io("write -P 1 0 1M");

        assertThat(node.awaitInventory(found -> strangers(found).contains(unstamped.getParent()))
                        .replicas())
                .filteredOn(replica -> replica.volumeId().equals(volume.id))
                .extracting(Inventory.HeldReplica::replicaId)
                .containsExactly(volume.members.get(0).id());
        assertThat(lost).map(volume::verify).map(Volume::codeOf).containsOnly(FailureCode.MISSING);
        volume.members.removeAll(lost);
        volume.reconfigure();
        assertThat(lost).map(volume::delete).containsOnly(Volume.DONE);

        volume.io("read -P 1 0 1M");
        assertThat(lost.subList(0, 4)).noneMatch(replica -> Files.exists(node.directoryOf(replica.id())));
        assertThat(unstamped).as("nothing proves that it is garbage").exists();
        assertThat(Directories.list(Path.of("/proc/" + node.replicaServer().pid() + "/fd")))
                .as("the space is given back")
                .noneMatch(descriptor -> lost.stream().anyMatch(replica -> pointsAt(descriptor, replica)));
    }

    @Test
    void aStrayAttachmentIsListedUntilItIsStoppedAndItsSuccessorGoesOn() {
        Volume volume = rig.volume(16, node).attach(node);
        var stray = new Inventory.HeldAttachment(volume.id, volume.attachment);
        volume.attach(node);
        var current = new Inventory.HeldAttachment(volume.id, volume.attachment);
        node.awaitInventory(found -> found.attachments().containsAll(List.of(stray, current)));

        assertThat(Volume.withoutDrops(
                        node.order(new Order.StopAttachment(volume.id, volume.epoch, stray.attachmentId(), false))))
                .isEqualTo(Volume.UNCLEAN);

        assertThat(node.processes(stray.attachmentId().value())).isEmpty();
        assertThat(node.awaitInventory(found -> !found.attachments().contains(stray))
                        .attachments())
                .contains(current);
        volume.io("write -P 1 0 1M", "read -P 1 0 1M");
    }

    private static List<Path> strangers(Inventory inventory) {
        return inventory.strangers().stream()
                .map(stranger -> Path.of(stranger.path()))
                .toList();
    }

    private static boolean pointsAt(Path descriptor, Volume.Replica replica) {
        try {
            return Files.readSymbolicLink(descriptor)
                    .toString()
                    .contains(replica.id().value());
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
