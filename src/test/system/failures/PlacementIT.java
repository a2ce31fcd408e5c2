package system.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.LongRun;
import system.harness.Sandbox;
import system.harness.SharedCluster;
import system.harness.Volume;

/** What agents say of their zones, tags and disks decides where replicas go. */
@LongRun
final class PlacementIT {
    @AutoClose
    private static final Sandbox DISKS = new Sandbox();

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(3).agentFlags(node -> switch (node.value()) {
        case "node-1" ->
            List.of(
                    "--zone",
                    "East",
                    "--tag",
                    "ssd",
                    "--disk",
                    DISKS.root().resolve("a") + ":1Gi",
                    "--disk",
                    DISKS.root().resolve("b") + ":1Gi");
        case "node-2" -> List.of("--zone", "east");
        default -> List.of("--zone", "west", "--tag", "SSD,fast");
    }));

    private final Cluster cluster = SHARED.get();

    @Test
    void replicasSpreadOverZonesBeforeTheyGoToTheEmptiestNodes() {
        cluster.succeed(create("ballast", "19500Mi", 1, "fast"));

        Volume volume = cluster.createVolume("data", Size.mebibytes(8), 2);

        assertThat(volume.holders()).containsExactlyInAnyOrder(cluster.node(2), cluster.node(3));
    }

    @Test
    void taggedVolumesFillEachDiskOfANodeAndThenNeedOverProvisioning() {
        cluster.succeed(create("first", "1Gi", 2, "ssd"));
        cluster.succeed(create("second", "1Gi", 2, "ssd"));

        assertThat(List.of("a", "b"))
                .allSatisfy(disk -> assertThat(FileTree.children(DISKS.root().resolve(disk + "/replicas")))
                        .hasSize(1));
        assertThatThrownBy(() -> create("third", "1Gi", 2, "ssd"))
                .hasMessageContaining("node-1: only 0B free; node-2: lacks the tags [ssd]; node-3: fits");

        cluster.set("overProvisionPercent", 200);
        cluster.succeed(create("third", "1Gi", 2, "ssd"));
    }

    @Test
    void aMissingDiskIsShownAndTakesNoReplicaUntilItIsBack() throws IOException {
        Path aside = Files.move(DISKS.root().resolve("a"), DISKS.root().resolve("aside"));
        Await.until(
                "the disk to be missed",
                () -> cluster.info(cluster.node(1)).differences().stream()
                        .anyMatch(difference -> difference.kind().equals("missing-disk")));

        cluster.succeed(create("first", "1Gi", 2, "ssd"));
        assertThat(Cluster.refusalOf(() -> create("second", "1Gi", 2, "ssd"))).isEqualTo("no-room");

        Files.move(aside, DISKS.root().resolve("a"));
        cluster.succeed(Await.until("room again", () -> create("second", "1Gi", 2, "ssd"), accepted -> true));
    }

    private OperationInfo create(String name, String size, int replicas, String tag) {
        return cluster.api()
                .createVolume(
                        new VolumeName(name),
                        new VolumeRequest(Size.parse(size), replicas, null, List.of(new Tag(tag))),
                        Cluster.WAIT);
    }
}
