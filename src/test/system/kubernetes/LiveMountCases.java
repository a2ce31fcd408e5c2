package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static system.kubernetes.MountCases.bytes;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Volume;

/**
 * Attachments that end under a mount, and mounts that others hold. Nothing here syncs. As under Kubernetes, the agents are in
 * another mount namespace than the mounts.
 */
interface LiveMountCases {
    String TWO_REPLICAS = "{'numberOfReplicas': '2'}";

    World world();

    @Test
    default void aDetachUnderAWriterKeepsEveryWriteThatWasAccepted() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        Use ext4 = staged("busy-ext4", Csi.MOUNT, TWO_REPLICAS);
        Use xfs = staged("busy-xfs", Csi.MOUNT.replace("'mount': {}", "'mount': {'fsType': 'xfs'}"), TWO_REPLICAS);
        FileWriter first = new FileWriter(fileOf(ext4));
        FileWriter second = new FileWriter(fileOf(xfs));

        OperationInfo detach = volumeOf(ext4).beginDetach();
        csi.unpublish(xfs.volume(), "node-1");
        world().cluster.succeed(detach);

        for (Use use : List.of(ext4, xfs)) {
            byte[] accepted = (use.equals(ext4) ? first : second).awaitError();
            assertThat(detaches(use)).containsExactly(true);
            assertThatThrownBy(() -> Files.write(fileOf(use).resolveSibling("late"), bytes(1)))
                    .isInstanceOf(IOException.class);
            volumeOf(use).assertReplicasIdentical();
            assertHolds(use, accepted);
        }
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void aDetachWaitsBeyondItsDeadlineForAFlushThatGoesOn() throws IOException {
        Cluster cluster = world().cluster;
        Use use = staged("slow", Csi.MOUNT, TWO_REPLICAS);
        Files.write(fileOf(use), bytes(2));
        List<Pid> servers = world().host().servers();
        servers.forEach(Pid::freeze);

        OperationInfo detach = volumeOf(use).beginDetach();
        Await.until(
                "the flush to show",
                () -> cluster.api().operation(detach.id(), Duration.ZERO).progress() != null);
        Database database = cluster.server().database();
        String its = " where operation_id = '" + detach.id() + "'";
        Await.until(
                "the deadline to be brought forward",
                () -> !database.column("update deadlines set execution_time = now()" + its + " returning 1")
                        .isEmpty());
        Await.until(
                "the deadline to pass",
                () -> database.column("select 1 from deadlines" + its + " and execution_time <= now()")
                        .isEmpty());
        servers.forEach(Pid::thaw);

        assertThat(cluster.succeed(detach).steps())
                .noneMatch(step -> step.state().equals("overdue"));
        assertThat(detaches(use)).containsExactly(true);
        assertHolds(use, bytes(2));
    }

    @Test
    default void aDetachIsUncleanIfADeviceIsStillOpenOrAMountHasLostWrites() throws IOException {
        Csi csi = world().first();
        Host host = world().host();
        Use lost = staged("lost", Csi.MOUNT, TWO_REPLICAS);
        Files.write(fileOf(lost), bytes(3));
        host.servers().forEach(Pid::kill);
        lost.end();
        csi.unpublish(lost.volume(), "node-1");
        assertThat(detaches(lost)).containsExactly(false);

        Use raw = staged("open", Csi.BLOCK, TWO_REPLICAS);
        Path device = world().directory("pod-open").resolve("device");
        raw.publish(device, false).succeed();
        try (OutputStream open = Files.newOutputStream(host.see(device))) {
            open.write(bytes(4));
            csi.unpublish(raw.volume(), "node-1");
        }
        raw.end(device);

        assertThat(detaches(raw)).containsExactly(false);
        Volume volume = volumeOf(raw);
        Path copy = world().directory("checks").resolve("open.img");
        assertThat(volume.info().replicas()).hasSize(2).allSatisfy(replica -> {
            world().cluster.sandbox().run("qemu-img", "convert", "--force-share", volume.file(replica), copy);
            assertThat(Files.readAllBytes(copy)).startsWith(bytes(4));
        });
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    @Test
    default void theCommandLineSaysWhatADetachOrAnUnmountDid() throws IOException {
        Host host = world().host();
        Cluster cluster = world().cluster;
        Volume volume = cluster.createVolume("told", Size.mebibytes(16), 1);
        Path directory = world().directory("mnt").resolve("told");
        Path file = host.see(directory).resolve("file");
        host.holdfast("volume", "mount", "told", directory, "--node", "node-1").succeed();
        Files.write(file, bytes(5));

        assertThat(host.holdfast("volume", "detach", "told").succeed()).isEqualTo("Detached volume told.\n");
        host.holdfast("volume", "mount", "told", directory, "--node", "node-1").succeed();
        assertThat(file).hasBinaryContent(bytes(5));

        Object old = volume.info().attachment().id();
        volume.move(cluster.node(2));
        assertThat(host.holdfast("volume", "unmount", "told").succeed())
                .startsWith("Unmounted volume told. Nothing was detached: attachment " + old)
                .contains("without a confirmed flush");
        assertThat(host.holdfast("volume", "detach", "told", "--attachment", old)
                        .succeed())
                .startsWith("Nothing was detached");
        assertThat(volume.info().attachment().node().value()).isEqualTo("node-2");
        assertThat(detaches(volume)).containsExactly(true, false);
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
    }

    /** As a shutdown does it, and Ctrl-C under {@code holdfast up}. */
    @Test
    default void stoppingANodesStorageUnmountsItsVolumesAndFlushesThoseInUse() throws IOException {
        Host host = world().host();
        Cluster cluster = world().cluster;
        Node node = cluster.node(1);
        String here = "{'numberOfReplicas': '1', 'nodeSelector': 'ssd'}";
        Use idle = staged("idle", Csi.MOUNT, here);
        Use busy = staged("busy", Csi.MOUNT, here);
        Files.write(fileOf(idle), bytes(6));
        FileWriter writer = new FileWriter(fileOf(busy));

        node.agent().terminate();
        Program stop = host.holdfast("agent", "stop-storage", node.directory());

        assertThat(stop.awaitExit()).as(stop::output).isEqualTo(2);
        assertThat(stop.output()).contains("Volume busy is in use").doesNotContain("Volume idle");
        byte[] accepted = writer.awaitError();
        assertThat(node.storageProcesses()).isEmpty();
        assertThat(host.leftovers()).noneMatch(left -> left.contains("idle"));
        Path copy = world().directory("checks").resolve("stopped.img");
        for (Use use : List.of(idle, busy)) {
            Volume volume = volumeOf(use);
            cluster.sandbox().run("qemu-img", "convert", volume.file(volume.replicaOn(node)), copy);
            assertThat(host.start("e2fsck", "-fn", copy).succeed())
                    .contains("12/")
                    .doesNotContain("journal recovery");
        }

        node.start();
        for (Use use : List.of(idle, busy)) {
            Await.until(
                    "the attachment to resume",
                    () -> host.start("nbdinfo", "--size", use.uri()).awaitExit() == 0);
            assertHolds(use, use.equals(idle) ? bytes(6) : accepted);
            assertThat(detaches(use)).isEmpty();
        }
    }

    @Test
    default void theStoragePodsHookFlushesTheMountsBeforeItsProcessesAreKilled() throws IOException {
        Cluster cluster = world().cluster;
        Node node = cluster.node(1);
        List<String> hook = world().kubernetes()
                .await(Release.APPS + "/daemonsets/holdfast-storage")
                .at("/spec/template/spec/containers/0/lifecycle/preStop/exec/command")
                .valueStream()
                .skip(1)
                .map(word -> word.asText()
                        .replace("/var/lib/holdfast/node", node.directory().toString()))
                .toList();
        Use use = staged("evicted", Csi.MOUNT, "{'numberOfReplicas': '2', 'nodeSelector': 'plain'}");
        FileWriter writer = new FileWriter(fileOf(use));

        cluster.sandbox().start(Sandbox.holdfast(hook.toArray())).succeed();
        world().host().servers().forEach(Pid::kill);
        node.storageProcesses().forEach(Pid::kill);

        byte[] accepted = writer.awaitError();
        volumeOf(use).await("to be detached", info -> info.attachment() == null);
        assertHolds(use, accepted);
    }

    @Test
    default void anUnstageReleasesAnInheritedMountOrNamesItsUserAndLeavesItWorking() throws IOException {
        Host host = world().host();
        Use use = staged("inherited", Csi.MOUNT, TWO_REPLICAS);
        Path target = world().directory("pod-inherited").resolve("mount");
        Files.setPosixFilePermissions(use.staging(), PosixFilePermissions.fromString("rwx--x---"));
        use.publish(target, false).succeed();
        Program idle = host.inherit("true");
        Program user = host.inherit("cd '" + use.staging() + "'");
        Program binder = host.inherit("mount --bind '" + use.staging() + "' '" + world().directory("elsewhere") + "'");
        use.unpublish(target);

        for (Program holder : List.of(user, binder)) {
            assertThat(Csi.failure(use.unstage()))
                    .startsWith("FailedPrecondition")
                    .contains("process " + holder.process().pid() + " (sleep)", "stays mounted");
            Files.write(fileOf(use), bytes((int) holder.process().pid()));
            holder.kill();
        }
        Program later = host.inherit("true");
        use.unstage().succeed();

        idle.requireAlive();
        later.requireAlive();
        Await.until("nothing to be left", host::leftovers, List::isEmpty);
        assertThat(Files.getPosixFilePermissions(use.staging()))
                .isEqualTo(PosixFilePermissions.fromString("rwx--x---"));
        assertHolds(use, bytes((int) binder.process().pid()));
        idle.kill();
        later.kill();
    }

    private Use staged(String name, String capability, String parameters) {
        Csi csi = world().first();
        String id = csi.create(name, "16Mi", capability, parameters);
        Use use = new Use(csi, id, csi.publish(id, "node-1"), capability, world().directory("staging-" + name));
        use.stage().succeed();
        return use;
    }

    /** Stages it again, over whatever dead mount is there. */
    private void assertHolds(Use use, byte[] content) {
        Csi csi = use.plugin();
        Use next = new Use(csi, use.volume(), csi.publish(use.volume(), "node-1"), use.capability(), use.staging());
        next.stage().succeed();
        assertThat(fileOf(next)).hasBinaryContent(content);
        next.end();
    }

    private Path fileOf(Use use) {
        return world().host().see(use.staging()).resolve("file");
    }

    private Volume volumeOf(Use use) {
        return world().cluster.volume(use.volume().substring(0, use.volume().indexOf(':')));
    }

    private List<Boolean> detaches(Use use) {
        return detaches(volumeOf(use));
    }

    /** Whether each was clean. */
    private static List<Boolean> detaches(Volume volume) {
        return volume.events("volume.detached").stream()
                .map(event -> event.data().required("clean").asBoolean())
                .toList();
    }
}
