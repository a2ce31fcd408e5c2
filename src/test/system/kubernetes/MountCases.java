package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Volume;

/** CSI's Node service, and {@code holdfast volume mount}, with real mounts. */
interface MountCases {
    World world();

    @Test
    default void filesSurviveALostReplicaARestartOfThePluginAndAMove() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        String id = csi.create("files", "32Mi", Csi.MOUNT, "{}");
        Path target = world().directory("pod 1").resolve("données");
        Use use = new Use(csi, id, csi.publish(id, "node-1"), Csi.MOUNT, world().directory("staging-1"));
        use.begin(target);
        write(host.see(target).resolve("before"), 1);

        Volume volume = world().cluster.volume("files");
        Node victim = volume.holders().stream()
                .filter(node -> !node.equals(world().cluster.node(1)))
                .findFirst()
                .orElseThrow();
        victim.replicaServer().kill();
        csi.program().kill();
        write(host.see(target).resolve("during"), 2);
        assertThat(volume.events("replica.failed")).hasSize(1);
        csi.start();
        use.begin(target);
        JsonNode usage = Csi.response(use.stats(target)).path("usage");
        assertThat(usage.at("/0/used").asLong()).isBetween(2L << 20, 4L << 20);
        assertThat(usage.at("/1/used").asLong()).isEqualTo(13);
        assertThat(Csi.failure(use.unstage())).startsWith("FailedPrecondition").contains("données");
        use.end(target);
        use.end(target);
        assertThat(host.see(target)).doesNotExist();
        csi.unpublish(id, "node-1");

        Use moved = new Use(world().second(), id, csi.publish(id, "node-2"), Csi.MOUNT, world().directory("staging-2"));
        // Before staging, which would mend what it found.
        Path copy = world().directory("checks").resolve("files.img");
        host.start("nbdcopy", moved.uri(), copy).succeed();
        assertThat(host.start("e2fsck", "-fn", copy).succeed()).contains("13/").doesNotContain("journal recovery");
        moved.begin(target);
        assertThat(host.see(target).resolve("before")).hasBinaryContent(bytes(1));
        assertThat(host.see(target).resolve("during")).hasBinaryContent(bytes(2));
        moved.end(target);
        assertThat(Csi.failure(use.stage())).startsWith("FailedPrecondition").contains("not served");
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void xfsIsMadeOnceAndPublishedOnlyAsAsked() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        String xfs =
                "{'mount': {'fsType': 'xfs', 'mountFlags': ['noatime', 'nosuid']}, 'accessMode': {'mode': 'SINGLE_NODE_MULTI_WRITER'}}";
        String id = csi.create("xfs", "1Mi", xfs, "{'numberOfReplicas': '1'}");
        Use use = new Use(csi, id, csi.publish(id, "node-1"), xfs, world().directory("staging-xfs"));
        Path writer = world().directory("pod-xfs").resolve("writer");
        Path reader = writer.resolveSibling("reader");
        Use unstaged = new Use(csi, id, use.published(), xfs, writer.resolveSibling("no-staging"));
        assertThat(Csi.failure(unstaged.publish(writer, false))).startsWith("FailedPrecondition");
        use.begin(writer);
        write(host.see(writer).resolve("file"), 3);

        assertThat(Csi.failure(use.as(xfs.replace("MULTI", "SINGLE")).publish(reader, true)))
                .startsWith("FailedPrecondition");
        use.publish(reader, true).succeed();
        assertThat(host.start("findmnt", "-no", "FSTYPE,VFS-OPTIONS", reader).succeed())
                .matches("xfs +ro,nosuid,noatime\n");
        assertThat(host.see(reader).resolve("file")).hasBinaryContent(bytes(3));
        assertThat(Csi.failure(use.publish(reader, false))).startsWith("AlreadyExists");
        Use asExt4 = use.as(xfs.replace("xfs", "ext4"));
        assertThat(Csi.failure(asExt4.stage())).startsWith("AlreadyExists");
        use.end(writer, reader);

        assertThat(Csi.failure(asExt4.stage())).startsWith("FailedPrecondition").contains("holds 'xfs', not ext4");
        use.as(Csi.MOUNT).begin(writer);
        assertThat(host.see(writer).resolve("file")).hasBinaryContent(bytes(3));
        use.end(writer);
    }

    @Test
    default void aRawVolumeKeepsItsBytesZeroesWhatIsPunchedAndIsNeverFormatted() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        String id = csi.create("raw", "16Mi", Csi.BLOCK, "{}");
        Use use = new Use(csi, id, csi.publish(id, "node-1"), Csi.BLOCK, world().directory("staging-raw"));
        Path device = world().directory("pod-raw").resolve("device");
        Path reader = device.resolveSibling("reader");
        use.begin(device);
        use.publish(reader, true).succeed();
        host.start("qemu-io", "-f", "raw", "-c", "write -P 7 9M 2M", "-c", "flush", device)
                .succeed();
        host.start("fallocate", "--punch-hole", "--offset", "9M", "--length", "1M", device)
                .succeed();
        assertThat(host.start("dd", "if=/dev/zero", "of=" + reader, "count=1").awaitExit())
                .isNotZero();
        assertThat(Csi.response(use.stats(device)).at("/usage/0/total").asLong())
                .isEqualTo(16 << 20);
        assertThat(Csi.failure(use.unstage())).startsWith("FailedPrecondition");
        use.end(device, reader);

        assertThat(Csi.failure(use.as(Csi.MOUNT).stage()))
                .startsWith("FailedPrecondition")
                .contains("holds data");
        host.start(
                        "qemu-io",
                        "-f",
                        "raw",
                        "-c",
                        "read -P 0 0 10M",
                        "-c",
                        "read -P 7 10M 1M",
                        "-c",
                        "read -P 0 11M 5M",
                        use.uri())
                .succeed();
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void aMountWhoseAttachmentHasEndedIsReplacedByTheNextStageOrPublish() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        String id = csi.create("ended", "16Mi", Csi.MOUNT, "{'numberOfReplicas': '1'}");
        Path staging = world().directory("staging-ended");
        Use use = new Use(csi, id, csi.publish(id, "node-1"), Csi.MOUNT, staging);
        use.stage().succeed();
        write(host.see(staging).resolve("first"), 4);
        host.servers().forEach(Pid::kill);
        use.stage().succeed();
        write(host.see(staging).resolve("second"), 5);

        Volume volume = world().cluster.volume("ended");
        world().cluster
                .node(1)
                .frontend(volume.info().attachment().id())
                .orElseThrow()
                .kill();
        volume.await("to be detached", info -> info.attachment() == null);
        Use next = new Use(csi, id, csi.publish(id, "node-1"), Csi.MOUNT, staging);
        Path successor = world().directory("pod-ended").resolve("mount");
        assertThat(Csi.failure(use.publish(successor, false)))
                .startsWith("FailedPrecondition")
                .contains("has ended");
        next.publish(successor, false).succeed();
        write(host.see(successor).resolve("third"), 6);
        assertThat(host.see(successor).resolve("first")).hasBinaryContent(bytes(4));
        assertThat(host.see(successor).resolve("second")).hasBinaryContent(bytes(5));
        next.end(successor);
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void aFormatThatWasCutShortIsRedoneButNeverOverAFinishedFileSystem() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        String id = csi.create("cut", "16Mi", Csi.MOUNT, "{'numberOfReplicas': '1'}");
        Path staging = world().directory("staging-cut");
        Use use = new Use(csi, id, csi.publish(id, "node-1"), Csi.MOUNT, staging);
        use.stage().succeed();
        write(host.see(staging).resolve("file"), 7);
        String device =
                host.start("findmnt", "-no", "SOURCE", staging).succeed().strip();

        host.start("umount", staging).succeed();
        host.markAsFormatting("node-1", use);
        use.stage().succeed();
        assertThat(host.see(staging).resolve("file")).hasBinaryContent(bytes(7));

        host.start("umount", staging).succeed();
        host.start("wipefs", "--all", "--force", device).succeed();
        host.markAsFormatting("node-1", use);
        use.stage().succeed();
        assertThat(host.see(staging).resolve("file")).doesNotExist();
        use.end();
    }

    @Test
    @LongRun
    default void theCommandLineMountsAndUnmounts() throws IOException {
        Host host = world().host();
        Volume volume = world().cluster.createVolume("home", Size.mebibytes(16), 2);
        Path directory = world().directory("mnt").resolve("my home");

        Program tooSmall = host.holdfast("volume", "mount", "home", directory, "--fs-type", "XFS");
        assertThat(tooSmall.awaitExit()).isEqualTo(4);
        assertThat(tooSmall.output()).hasLineCount(1).contains("too small for xfs");
        assertThat(volume.info().attachment()).isNull();

        host.holdfast("volume", "mount", "Home", directory).succeed();
        write(host.see(directory).resolve("file"), 6);
        assertThat(host.holdfast("volume", "unmount", directory + "/").succeed())
                .contains("Unmounted and detached volume home.");
        assertThat(volume.info().attachment()).isNull();

        host.holdfast("volume", "mount", "home", directory, "--node", "node-3", "--read-only")
                .succeed();
        assertThat(host.see(directory).resolve("file")).hasBinaryContent(bytes(6));
        assertThat(host.start("touch", directory.resolve("other")).awaitExit()).isNotZero();
        host.start("umount", directory).succeed();
        host.holdfast("volume", "umount", "home", "--keep-attached").succeed();
        assertThat(volume.info().attachment().node().value()).isEqualTo("node-3");
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void aStorageProcessJoinsTheAnchorUnderItsOwnPid() throws IOException {
        Host host = world().host();
        Program kept = host.startInAnchor("sh", "-c", "echo $$; readlink /proc/self/ns/mnt; pwd");
        String pid = Long.toString(kept.process().pid());

        assertThat(kept.succeed().lines())
                .containsExactly(
                        pid,
                        host.start("readlink", "/proc/self/ns/mnt").succeed().strip(),
                        world().cluster.sandbox().root().toString())
                .doesNotContain(
                        Files.readSymbolicLink(Path.of("/proc/self/ns/mnt")).toString());
        assertThat(host.groups())
                .isNotEmpty()
                .allSatisfy(group -> assertThat(group.resolve("cgroup.procs")).hasContent(pid));
    }

    static void write(Path file, int seed) throws IOException {
        Files.write(file, bytes(seed), StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
    }

    static byte[] bytes(int seed) {
        byte[] bytes = new byte[1 << 20];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
