package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static system.kubernetes.MountCases.bytes;
import static system.kubernetes.MountCases.write;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.FrontendSocket;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Program;
import system.harness.Volume;

/** Devices and file systems that grow while they are in use, and space that they give back. */
interface GrowthCases {
    String XFS = Csi.MOUNT.replace("'mount': {}", "'mount': {'fsType': 'xfs'}");

    World world();

    @Test
    default void ext4AndXfsGrowUnderWritersThroughCsi() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        Use ext4 = attached("grows-ext4", Csi.MOUNT);
        Use xfs = attached("grows-xfs", XFS);
        Path small = world().directory("pod-grows").resolve("ext4");
        Path large = small.resolveSibling("xfs");
        ext4.begin(small);
        xfs.begin(large);
        FileWriter first = FileWriter.syncing(host.see(small).resolve("file"));
        FileWriter second = FileWriter.syncing(host.see(large).resolve("file"));
        assertThat(Csi.failure(ext4.expand(small, "64Mi")))
                .startsWith("FailedPrecondition")
                .contains("has only 16Mi");

        Program meanwhile = csi.expand(xfs.volume(), "600Mi");
        JsonNode expanded = Csi.response(csi.expand(ext4.volume(), "64Mi"));
        meanwhile.succeed();
        assertThat(expanded.path("capacityBytes").asLong()).isEqualTo(64 << 20);
        assertThat(expanded.path("nodeExpansionRequired").asBoolean()).isTrue();
        assertThat(Csi.response(csi.expand(ext4.volume(), "32Mi"))).isEqualTo(expanded);
        assertThat(Csi.failure(csi.expand(ext4.volume(), "65Ti"))).startsWith("OutOfRange");
        assertThat(Csi.failure(csi.expand(ext4.volume(), "1Ti"))).startsWith("ResourceExhausted");
        Program growing = ext4.expand(small, "64Mi");
        assertThat(capacity(xfs.expand(large, "600Mi"))).isEqualTo(600 << 20);

        assertFits("400M", large);
        if (host.mayGrowExt4()) {
            assertThat(capacity(growing)).isEqualTo(64 << 20);
            assertFits("40M", small);
        } else {
            assertThat(Csi.failure(growing))
                    .startsWith("FailedPrecondition")
                    .contains("has not grown to 64Mi", "CAP_SYS_RESOURCE");
            assertThat(host.see(small).toFile().getTotalSpace()).isBetween(8L << 20, 16L << 20);
        }
        assertThat(deviceSize(small)).isEqualTo(64 << 20);
        assertKept(first, small.resolve("file"));
        assertKept(second, large.resolve("file"));
        ext4.end(small);
        xfs.end(large);
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void aRawDeviceGrowsForWriterAndReaderAndNoWritePastItsEndSucceeds() throws IOException {
        Host host = world().host();
        Use use = attached("grows-raw", Csi.BLOCK);
        Path device = world().directory("pod-grows-raw").resolve("device");
        Path reader = device.resolveSibling("reader");
        Path pattern = Files.write(device.resolveSibling("pattern"), bytes(1));
        use.begin(device);
        use.publish(reader, true).succeed();
        FileWriter writer = FileWriter.syncing(host.see(device));
        assertThat(copy(pattern, device, 31, "oflag=direct").awaitExit()).isNotZero();

        use.plugin().expand(use.volume(), "32Mi").succeed();
        assertThat(capacity(use.expand(device, "32Mi"))).isEqualTo(32 << 20);
        copy(pattern, device, 31, "oflag=direct").succeed();
        assertThat(read(reader, 31)).isEqualTo(bytes(1));
        assertKept(writer, device);

        // A device that is larger than its volume shows that the volume's own errors reach the writer.
        Files.writeString(FrontendSocket.sizeFile(socketOf(use.uri())), Long.toString(34 << 20));
        assertThat(capacity(use.expand(device, "34Mi"))).isEqualTo(34 << 20);
        for (String how : List.of("oflag=direct", "conv=fsync")) {
            Program beyond = copy(pattern, device, 32, how);
            assertThat(beyond.awaitExit()).as(how).isNotZero();
            assertThat(beyond.output()).containsAnyOf("Input/output error", "No space left");
        }
        assertThat(read(device, 31)).isEqualTo(bytes(1));
        use.end(device, reader);
    }

    @Test
    default void theAgentGrowsWhatTheCommandLineMountedEvenIfItIsKilledMeanwhile() throws IOException {
        Host host = world().host();
        Cluster cluster = world().cluster;
        Node node = cluster.node(1);
        Volume ext4 = cluster.createVolume("online-ext4", Size.mebibytes(16), 2);
        Volume xfs = cluster.createVolume("online-xfs", Size.mebibytes(300), 2);
        Path small = world().directory("mnt").resolve("online ext4");
        Path large = small.resolveSibling("online xfs");
        Program mounting = host.holdfast("volume", "mount", ext4.name(), small, "--node", node.name());
        host.holdfast("volume", "mount", xfs.name(), large, "--node", node.name(), "--fs-type", "xfs")
                .succeed();
        mounting.succeed();
        FileWriter first = FileWriter.syncing(host.see(small).resolve("file"));
        FileWriter second = FileWriter.syncing(host.see(large).resolve("file"));

        expand(ext4, 64);
        expand(xfs, 400);
        awaitSpace(large, 320);
        if (host.mayGrowExt4()) {
            awaitSpace(small, 48);
            assertFits("40M", small);
        } else {
            NodeInfo.DifferenceInfo shown = cluster.awaitDifference(node, "resize-failure");
            assertThat(shown.path()).isEqualTo(small.toString());
            assertThat(shown.detail()).contains("has not grown to 64Mi", "CAP_SYS_RESOURCE");
            assertThat(node.log()).contains(shown.detail());
        }
        assertThat(deviceSize(small)).isEqualTo(64 << 20);

        // This is the lock that an unmount holds. The expansion does not wait for it, and the growth does.
        try (FileChannel request =
                FileChannel.open(socketOf(xfs.uri()).resolveSibling("growth-request"), StandardOpenOption.WRITE)) {
            request.lock();
            expand(xfs, 600);
            node.agent().kill();
            assertThat(deviceSize(large)).isEqualTo(400 << 20);
        }
        node.start();
        awaitSpace(large, 500);
        assertFits("400M", large);

        assertKept(first, small.resolve("file"));
        assertKept(second, large.resolve("file"));
        for (Volume volume : List.of(ext4, xfs)) {
            assertThat(host.holdfast("volume", "unmount", volume.name()).succeed())
                    .startsWith("Unmounted and detached");
            volume.assertReplicasIdentical();
        }
        Await.until(
                "no failure to be shown",
                () -> cluster.info(node).differences().stream()
                        .noneMatch(each -> each.kind().equals("resize-failure")));
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void fstrimGivesSpaceBackOnEveryReplica() throws IOException {
        Host host = world().host();
        Use use = attached("trimmed", Csi.MOUNT);
        Volume volume = world().cluster.volume("trimmed");
        use.stage().succeed();
        write(host.see(use.staging()).resolve("kept"), 2);
        Path file = use.staging().resolve("dropped");
        host.start("dd", "if=/dev/urandom", "of=" + file, "bs=1M", "count=10", "conv=fsync")
                .succeed();
        assertThat(allocatedMebibytes(volume)).hasSize(2).allMatch(size -> size >= 11);

        Files.delete(host.see(file));
        host.start("sync", "--file-system", use.staging()).succeed();
        host.start("fstrim", use.staging()).succeed();

        assertThat(read(use.staging().resolve("kept"), 0)).isEqualTo(bytes(2));
        use.end();
        assertThat(allocatedMebibytes(volume)).hasSize(2).allMatch(size -> size <= 5);
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    default void anAttachmentWithoutASizeFileKeepsItsMountAndTakesNoNewOne() throws IOException {
        Host host = world().host();
        Use use = attached("former", Csi.MOUNT);
        Use unused = attached("former-unused", Csi.MOUNT);
        host.stageAsFormerly("node-1", use);
        use.plugin().expand(use.volume(), "32Mi").succeed();
        for (Use each : List.of(use, unused)) {
            Files.delete(FrontendSocket.sizeFile(socketOf(each.uri())));
        }

        assertThat(Csi.failure(unused.stage()))
                .startsWith("FailedPrecondition")
                .contains("detach the volume and attach it again");
        List<String> before = host.leftovers();
        use.stage().succeed();
        assertThat(host.leftovers()).isEqualTo(before);
        Path target = world().directory("pod-former").resolve("mount");
        use.publish(target, false).succeed();
        assertThat(Csi.failure(use.expand(target, "32Mi")))
                .startsWith("FailedPrecondition")
                .contains("has only 16Mi", "attached again");
        Files.write(host.see(target).resolve("unsynced"), bytes(3));
        use.plugin().unpublish(use.volume(), "node-1");
        use.end(target);

        Use next = new Use(
                use.plugin(), use.volume(), use.plugin().publish(use.volume(), "node-1"), Csi.MOUNT, use.staging());
        next.stage().succeed();
        assertThat(host.see(next.staging()).resolve("unsynced")).hasBinaryContent(bytes(3));
        assertThat(deviceSize(next.staging())).isEqualTo(32 << 20);
        next.end();
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    private Use attached(String name, String capability) {
        Csi csi = world().first();
        String id = csi.create(name, "16Mi", capability, LiveMountCases.TWO_REPLICAS);
        return new Use(csi, id, csi.publish(id, "node-1"), capability, world().directory("staging-" + name));
    }

    private void expand(Volume volume, int mebibytes) {
        Cluster cluster = world().cluster;
        cluster.succeed(cluster.api().expand(volume.name(), Size.mebibytes(mebibytes), Cluster.WAIT));
    }

    private void awaitSpace(Path directory, long mebibytes) {
        Await.until(
                directory + " to grow",
                () -> world().host().see(directory).toFile().getTotalSpace(),
                space -> space > mebibytes << 20);
    }

    /** The file's last blocks are written too, since they lie in the new space. */
    private void assertFits(String size, Path directory) throws IOException {
        Path file = directory.resolve("large");
        world().host().start("fallocate", "--length", size, file).succeed();
        long last = (Files.size(world().host().see(file)) >> 20) - 1;
        copy(Files.write(world().directory("checks").resolve("pattern"), bytes(4)), file, last, "conv=notrunc,fsync")
                .succeed();
        assertThat(read(file, last)).isEqualTo(bytes(4));
    }

    private void assertKept(FileWriter writer, Path file) throws IOException {
        byte[] written = writer.finish();
        assertThat(read(file, 0)).isEqualTo(written);
    }

    private Program copy(Path from, Path to, long mebibyte, String how) {
        return world().host().start("dd", "if=" + from, "of=" + to, "bs=1M", "seek=" + mebibyte, how);
    }

    /** From the volume, and not from the kernel's cache. */
    private byte[] read(Path file, long mebibyte) throws IOException {
        Path copy = world().directory("checks").resolve("read");
        world().host()
                .start("dd", "if=" + file, "of=" + copy, "bs=1M", "count=1", "skip=" + mebibyte, "iflag=direct")
                .succeed();
        return Files.readAllBytes(copy);
    }

    private long deviceSize(Path directory) {
        Host host = world().host();
        String device =
                host.start("findmnt", "-no", "SOURCE", directory).succeed().strip();
        return Long.parseLong(
                host.start("blockdev", "--getsize64", device).succeed().strip());
    }

    private List<Integer> allocatedMebibytes(Volume volume) {
        return volume.info().replicas().stream()
                .map(replica -> world().cluster.sandbox().run("du", "-m", volume.file(replica)))
                .map(line -> Integer.valueOf(line.substring(0, line.indexOf('\t'))))
                .toList();
    }

    private static long capacity(Program call) {
        return Csi.response(call).path("capacityBytes").asLong();
    }

    private static Path socketOf(String uri) {
        return Path.of(uri.substring(uri.indexOf('=') + 1));
    }
}
