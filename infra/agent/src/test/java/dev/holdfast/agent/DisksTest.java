package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A node with several disks, which come and go. */
@Timeout(120)
class DisksTest {
    @TempDir
    Path root;

    private Rig rig;
    private Node node;
    private Path first;
    private Path second;
    private List<DiskId> ids;

    @BeforeEach
    void startAgent() throws IOException {
        rig = new Rig(root);
        first = root.resolve("first");
        second = root.resolve("second, with: a colon");
        node = rig.add(
                        "a",
                        "a",
                        "--join=" + StandInServer.JOIN_TOKEN,
                        "--zone=rack-1",
                        "--tag=ssd,fast",
                        "--tag=ssd",
                        "--capacity=2Gi",
                        "--disk=" + first + ":1Gi",
                        "--disk=" + second + "/")
                .awaitReady();
        ids = node.disks();
    }

    @AfterEach
    void stopAgent() throws IOException {
        rig.close();
    }

    @Test
    void theNodeDescribesItselfAndKeepsAnUnnamedDiskOnlyWhileItHoldsReplicas() throws IOException {
        AgentProtocol.Hello hello = rig.server.helloOf(node.name);
        assertThat(hello.zone()).isEqualTo(new Tag("rack-1"));
        assertThat(hello.tags()).containsExactly(new Tag("fast"), new Tag("ssd"));
        assertThat(hello.disks()).extracting(Disk::capacityBytes).containsExactly(Size.gibibytes(1), Size.gibibytes(2));
        Volume volume = rig.volume(16);
        Volume.Replica replica = volume.create(node, ids.get(0));
        assertThat(first.resolve("replicas/" + replica.id())).isDirectory();

        node.restartWith();

        assertThat(rig.server.helloOf(node.name).disks())
                .containsExactly(hello.disks().get(0));
        assertThat(volume.verify(replica)).isEqualTo(Volume.DONE);
    }

    @Test
    void aMissingDiskIsNotMadeAgainAndIsUsedOnceItIsBack() throws IOException {
        Volume volume = rig.volume(16);
        Volume.Replica away = volume.create(node, ids.get(0));
        volume.members.add(volume.create(node, ids.get(1)));
        Path unmounted = Files.move(first, root.resolve("unmounted"));
        Files.createDirectory(first);

        node.restart();

        assertThat(node.disks()).containsExactly(ids.get(1));
        assertThat(node.awaitInventory(any -> true).strangers())
                .extracting(Inventory.Stranger::path)
                .containsExactly(first.toString());
        assertThat(Volume.codeOf(volume.verify(away))).isEqualTo(FailureCode.MISSING);
        assertThat(Volume.codeOf(node.order(
                        new Order.CreateReplica(volume.id, volume.epoch, away.id(), ids.get(0), volume.size, null))))
                .isEqualTo(FailureCode.MISSING);
        assertThat(first).isEmptyDirectory();
        volume.attach(node).io("write -P 1 0 1M", "read -P 1 0 1M");

        Files.move(unmounted, first, StandardCopyOption.ATOMIC_MOVE);
        Programs.eventually().until(() -> node.disks().equals(ids));
        assertThat(volume.verify(away)).isEqualTo(Volume.DONE);
    }

    @Test
    void aDiskWhoseIdIsLostEverywhereIsUsedAgainAsTheMessageSays() throws IOException {
        Volume volume = rig.volume(16);
        Volume.Replica replica = volume.create(node, ids.get(0));
        node.kill();
        Programs.succeed(
                "sh",
                "-c",
                "truncate --size=0 \"$0\"/disk.json* \"$1\"/disks.json*",
                first.toString(),
                node.directory.toString());

        node.start();
        Programs.eventually().until(() -> node.output().contains("write this to"));
        String stamp = node.output().replaceFirst("(?s).*write this to [^{]*(\\{[^}]*}).*", "$1");
        Files.writeString(
                first.resolve("disk.json"),
                stamp.replace("\"ID\"", '"' + ids.get(0).value() + '"'));
        node.restart();

        assertThat(node.disks()).containsExactlyElementsOf(ids);
        assertThat(volume.verify(replica)).isEqualTo(Volume.DONE);
    }

    @Test
    void aReplicaThatIsOnTwoDisksIsNotServedFromEither() {
        Volume volume = rig.volume(16).moveTo(node);
        Volume.Replica replica = volume.create(node, ids.get(1));
        Programs.succeed("cp", "-a", second + "/replicas/" + replica.id(), first + "/replicas/");

        assertThat(Volume.codeOf(node.order(volume.exportOrder(replica)))).isEqualTo(FailureCode.WRONG_IDENTITY);
    }
}
