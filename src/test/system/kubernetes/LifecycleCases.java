package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static system.kubernetes.MountCases.bytes;
import static system.kubernetes.MountCases.write;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.order.Order.AddLayer;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import system.harness.AgentProxy;
import system.harness.Cluster;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Volume;

/** Snapshots and clones through CSI, and file systems that grow when they are mounted. */
interface LifecycleCases {
    String ONE_REPLICA = "{'numberOfReplicas': '1'}";

    World world();

    @Test
    default void aLargerCloneOfAMountedXfsMountsBesideItAndFillsItsVolume() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        String xfs = "{'numberOfReplicas': '1', 'fsType': 'xfs'}";
        String mount = Csi.MOUNT.replace("'mount': {}", "'mount': {'fsType': 'xfs'}");
        String id = csi.create("original", "1Mi", mount, xfs);
        Use original = use(id, mount);
        original.stage().succeed();
        write(host.see(original.staging()).resolve("shared"), 3);

        assertThat(Csi.failure(csi.copy("twin", id, "{}", Csi.MOUNT, "{'fsType': 'ext4'}")))
                .startsWith("InvalidArgument")
                .contains("xfs");
        JsonNode made = Csi.response(csi.copy("twin", id, "{'requiredBytes': %d}".formatted(600 << 20), mount, xfs))
                .path("volume");
        assertThat(made.at("/contentSource/volume/volumeId").asText()).isEqualTo(id);
        write(host.see(original.staging()).resolve("later"), 4);
        Use twin = use(made.path("volumeId").asText(), mount);
        twin.stage().succeed();

        assertThat(host.see(twin.staging()).resolve("shared")).hasBinaryContent(bytes(3));
        assertThat(host.see(twin.staging()).resolve("later")).doesNotExist();
        host.start("fallocate", "--length", "400M", twin.staging().resolve("large"))
                .succeed();
        twin.expand(twin.staging(), "600Mi").succeed();
        twin.end();
        original.end();
        csi.unpublish(id, "node-1");
        csi.delete(id);
    }

    @Test
    default void aSnapshotKeepsItsVolumeFromBeingDeletedAndIsRestoredAsItWas() {
        Csi csi = world().controller();
        String id = csi.create("kept", "4Mi", Csi.BLOCK, "{'numberOfReplicas': '2'}");
        String uri = csi.publish(id, "node-1").path("uri").asText();
        Ledger then = Ledger.filled(uri, Size.mebibytes(2));
        JsonNode taken = Csi.response(csi.snapshot("Before the Upgrade", id)).path("snapshot");
        String snapshot = taken.path("snapshotId").asText();
        world().cluster
                .sandbox()
                .start(List.of("qemu-io", "-f", "raw", "-c", "write -P 9 0 4M", uri))
                .succeed();
        assertThat(taken.path("readyToUse").asBoolean()).isTrue();
        assertThat(taken.path("sizeBytes").asLong()).isEqualTo(4 << 20);
        assertThat(Csi.response(csi.snapshot("Before the Upgrade", id)).path("snapshot"))
                .isEqualTo(taken);
        csi.unpublish(id, "node-1");
        csi.expand(id, "8Mi").succeed();

        assertThat(csi.refusal("Controller/DeleteVolume", "{'volumeId': '%s'}", id))
                .startsWith("FailedPrecondition")
                .contains("snapshots");
        assertThat(Csi.failure(csi.copy("back", snapshot, "{'limitBytes': 2097152}", Csi.BLOCK, ONE_REPLICA)))
                .startsWith("OutOfRange");
        JsonNode back = Csi.response(csi.copy("back", snapshot, "{}", Csi.BLOCK, ONE_REPLICA))
                .path("volume");
        String restored = back.path("volumeId").asText();
        assertThat(back.path("capacityBytes").asLong()).isEqualTo(4 << 20);
        assertThat(back.at("/contentSource/snapshot/snapshotId").asText()).isEqualTo(snapshot);
        assertThat(Csi.failure(csi.copy("back", id, "{}", Csi.BLOCK, ONE_REPLICA)))
                .startsWith("AlreadyExists");
        assertThat(csi.refusal("Controller/CreateVolume", ControllerCases.CREATE, "back", "{}", Csi.BLOCK, ONE_REPLICA))
                .startsWith("AlreadyExists");
        assertThat(Csi.failure(csi.snapshot("Before the Upgrade", restored))).startsWith("AlreadyExists");

        csi.deleteSnapshot(snapshot);
        csi.delete(id);
        csi.deleteSnapshot(snapshot);
        assertThat(world().cluster.volume("kept").exists()).isFalse();
        assertThat(Csi.failure(csi.copy("late", snapshot, "{}", Csi.BLOCK, ONE_REPLICA)))
                .startsWith("NotFound");
        assertThat(Csi.response(csi.copy("back", snapshot, "{}", Csi.BLOCK, ONE_REPLICA))
                        .path("volume"))
                .isEqualTo(back);
        then.assertIntact(csi.publish(restored, "node-2").path("uri").asText());
    }

    @Test
    default void snapshotsAreListedOnceTakenAndALateDeleteCannotReachALaterOne() {
        Csi csi = world().controller();
        String id = csi.create("listed", "2Mi", Csi.BLOCK, ONE_REPLICA);
        String old = snapshotId(csi.snapshot("nightly", id));
        csi.deleteSnapshot(old);
        String first = snapshotId(csi.snapshot("nightly", id));
        csi.deleteSnapshot(old);
        Hold slow = world().cluster.proxy().holdResults(AgentProxy.ofType(AddLayer.class));
        Program taking = csi.snapshot("weekly", id);
        slow.await();
        assertThat(listed("{}")).containsExactly(first);
        slow.release();
        String second = snapshotId(taking);

        JsonNode page = csi.call("Controller/ListSnapshots", "{'maxEntries': 1, 'sourceVolumeId': '%s'}", id);
        List<String> byId = Stream.of(first, second).sorted().toList();
        assertThat(page.findValuesAsText("snapshotId")).containsExactly(byId.get(0));
        assertThat(listed("{'startingToken': %s}", page.path("nextToken"))).containsExactly(byId.get(1));
        assertThat(listed("{'snapshotId': '%s'}", second)).containsExactly(second);
        assertThat(listed("{'snapshotId': '%s'}", old)).isEmpty();
        assertThat(listed("{'snapshotId': '%s', 'sourceVolumeId': 'other'}", second))
                .isEmpty();
        assertThat(csi.refusal(
                        "Controller/CreateSnapshot",
                        "{'name': 'x', 'sourceVolumeId': '%s', 'parameters': {'type': 'bi'}}",
                        id))
                .startsWith("InvalidArgument")
                .contains("type cannot be 'bi'");
    }

    @Test
    @LongRun
    default void theCommandLineGrowsAFileSystemUnlessItMountsReadOnly() throws IOException {
        Host host = world().host();
        Cluster cluster = world().cluster;
        Volume volume = cluster.createVolume("roomy", Size.mebibytes(8), 1);
        Path directory = world().directory("mnt").resolve("roomy");
        host.holdfast("volume", "mount", "roomy", directory).succeed();
        write(host.see(directory).resolve("file"), 5);
        host.holdfast("volume", "unmount", "roomy").succeed();
        cluster.succeed(cluster.api().expand(volume.name(), Size.mebibytes(40), Cluster.WAIT));

        host.holdfast("volume", "mount", "roomy", directory, "--read-only").succeed();
        assertThat(host.see(directory).toFile().getTotalSpace()).isBetween(4L << 20, 8L << 20);
        host.holdfast("volume", "unmount", "roomy", "--keep-attached").succeed();
        Program mount = host.holdfast("volume", "mount", "roomy", directory);
        mount.succeed();
        if (host.mayGrowExt4()) {
            assertThat(host.see(directory).toFile().getTotalSpace()).isGreaterThan(32L << 20);
        } else {
            assertThat(mount.output()).contains("has not grown to 40Mi");
        }
        assertThat(host.see(directory).resolve("file")).hasBinaryContent(bytes(5));
        host.holdfast("volume", "unmount", "roomy").succeed();
    }

    private Use use(String id, String capability) {
        Csi csi = world().first();
        return new Use(
                csi, id, csi.publish(id, "node-1"), capability, world().directory("staging-" + id.replace(':', '-')));
    }

    private List<String> listed(String request, Object... values) {
        return world().controller()
                .call("Controller/ListSnapshots", request, values)
                .findValuesAsText("snapshotId");
    }

    private static String snapshotId(Program call) {
        return Csi.response(call).at("/snapshot/snapshotId").asText();
    }
}
