package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.LongRun;
import system.harness.Sandbox;
import system.harness.ZfsHost;

/** Local volumes through CSI. The cluster's first two nodes each have a pool of 300Mi. */
public interface LocalCases {
    Cluster cluster();

    ZfsHost zfs();

    @Test
    default void aClaimIsPinnedToItsNodeAndMountedGrownSnapshottedAndRestoredThere() throws IOException {
        Path root = cluster().sandbox().root();
        Csi csi = startDriver();
        String create =
                "{'name': '%s', 'capacityRange': {'requiredBytes': %d}, 'volumeCapabilities': [%s], 'parameters': {'Kind': 'Local'}, %s}";
        JsonNode here = csi.call("Node/NodeGetInfo", "{}").path("accessibleTopology");
        String there = here.toString().replace("node-2", "node-1");
        String wish = "'accessibilityRequirements': {'requisite': [" + there + ", " + here + "], 'preferred': [" + here
                + "]}";
        long size = Size.mebibytes(200).bytes();

        JsonNode made = csi.call("Controller/CreateVolume", create, "claim", size, Csi.MOUNT, wish);
        assertThat(made.at("/volume/accessibleTopology")).containsExactly(here);
        assertThat(csi.call("Controller/CreateVolume", create, "claim", size, Csi.MOUNT, wish))
                .isEqualTo(made);
        assertThat(csi.call(
                                "Controller/GetCapacity",
                                "{'parameters': {'kind': 'local'}, 'accessibleTopology': %s}",
                                here)
                        .path("availableCapacity")
                        .asLong())
                .isEqualTo(Size.mebibytes(100).bytes());
        assertThat(csi.refusal(
                        "Controller/CreateVolume",
                        create,
                        "more",
                        size,
                        Csi.MOUNT,
                        "'accessibilityRequirements': {'requisite': [" + here + "]}"))
                .startsWith("ResourceExhausted");
        assertThat(csi.refusal("Controller/CreateVolume", create, "raw", size, Csi.BLOCK, wish))
                .startsWith("InvalidArgument")
                .contains("no block device");
        String id = made.at("/volume/volumeId").asText();
        assertThat(csi.refusal(
                        "Controller/ControllerPublishVolume",
                        "{'volumeId': '%s', 'nodeId': 'node-1', 'volumeCapability': %s}",
                        id,
                        Csi.MOUNT))
                .startsWith("FailedPrecondition")
                .contains("node-2");

        Use use = new Use(csi, id, csi.publish(id, "node-2"), Csi.MOUNT, root.resolve("staged"));
        Path pod = root.resolve("pod");
        Path reader = root.resolve("reader");
        use.begin(pod);
        use.publish(reader, true).succeed();
        Files.writeString(zfs().see(pod.resolve("rows")), "first");
        assertThat(zfs().see(reader.resolve("rows"))).hasContent("first");
        assertThat(zfs().start("touch", reader.resolve("no")).awaitExit()).isNotZero();
        String snapshot = csi.call("Controller/CreateSnapshot", "{'name': 'early', 'sourceVolumeId': '%s'}", id)
                .at("/snapshot/snapshotId")
                .asText();
        Files.writeString(zfs().see(pod.resolve("rows")), "second");
        csi.call(
                "Controller/ControllerExpandVolume",
                "{'volumeId': '%s', 'capacityRange': {'requiredBytes': %d}}",
                id,
                Size.mebibytes(250).bytes());
        assertThat(Csi.response(use.stats(pod)).at("/usage/0/total").asLong())
                .isEqualTo(Size.mebibytes(250).bytes());
        assertThat(csi.refusal("Controller/DeleteVolume", "{'volumeId': '%s'}", id))
                .startsWith("FailedPrecondition");
        use.end(pod, reader);
        csi.unpublish(id, "node-2");

        cluster().set("overProvisionPercent", 200);
        String source = ", 'volumeContentSource': {'snapshot': {'snapshotId': '" + snapshot + "'}}";
        assertThat(csi.refusal(
                        "Controller/CreateVolume",
                        create,
                        "copy",
                        size,
                        Csi.MOUNT,
                        "'accessibilityRequirements': {'requisite': [" + there + "]}" + source))
                .startsWith("ResourceExhausted");
        JsonNode copy = csi.call("Controller/CreateVolume", create, "copy", size, Csi.MOUNT, wish + source)
                .path("volume");
        assertThat(copy.path("accessibleTopology")).containsExactly(here);
        csi.call("Controller/DeleteSnapshot", "{'snapshotId': '%s'}", snapshot);
        csi.delete(id);
        String copyId = copy.path("volumeId").asText();
        Use restored = new Use(csi, copyId, csi.publish(copyId, "node-2"), Csi.MOUNT, root.resolve("staged"));
        restored.begin(pod);
        assertThat(zfs().see(pod.resolve("rows"))).hasContent("first");
        restored.end(pod);
        csi.program().kill();
    }

    @LongRun
    @Test
    default void aClaimPassesOverAPreferredPoolThatIsUnreservedButFull() {
        Csi csi = startDriver();
        JsonNode here = csi.call("Node/NodeGetInfo", "{}").path("accessibleTopology");
        zfs().run("zfs", "set", "quota=100M", "tank/node-2");
        zfs().run("zfs", "create", "-o", "reservation=98M", "tank/node-2/filler");
        awaitFree("to be full", free -> Size.mebibytes(3).exceeds(free));

        JsonNode made = csi.call(
                "Controller/CreateVolume",
                "{'name': 'claim', 'capacityRange': {'requiredBytes': 8388608}, 'volumeCapabilities': [%s], 'parameters': {'kind': 'local'}, 'accessibilityRequirements': {'preferred': [%s]}}",
                Csi.MOUNT,
                here);

        assertThat(made.at("/volume/accessibleTopology").toString())
                .contains("node-1")
                .doesNotContain("node-2");
        csi.program().kill();
        zfs().run("zfs", "destroy", "tank/node-2/filler");
        zfs().run("zfs", "set", "quota=none", "tank/node-2");
        awaitFree("to have room", free -> free.exceeds(Size.mebibytes(100)));
    }

    private void awaitFree(String what, Predicate<Size> wanted) {
        Await.until(
                "the second pool " + what,
                () -> cluster().info(cluster().node(2)).disks().stream()
                        .anyMatch(disk -> disk.kind() == VolumeKind.LOCAL
                                && disk.freeBytes() != null
                                && wanted.test(disk.freeBytes())));
    }

    private Csi startDriver() {
        Path root = cluster().sandbox().root();
        Path socket = root.resolve("csi.sock");
        return new Csi(
                        cluster().sandbox(),
                        socket,
                        zfs().inside(Sandbox.holdfast(
                                        "csi",
                                        "--endpoint",
                                        "unix://" + socket,
                                        "--node",
                                        "node-2",
                                        "--mount-dir",
                                        root.resolve("csi-mounts"))
                                .toArray()),
                        Map.of(
                                "HOLDFAST_URL",
                                cluster().server().url().toString(),
                                "HOLDFAST_TOKEN",
                                cluster().server().token()))
                .start();
    }
}
