package system.snapshots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeCondition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Node;
import system.harness.Program;
import system.harness.SmallDisk;
import system.harness.Volume;

/** Two nodes with a disk of 200 MiB each, which offers what it has. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class PromisedSpaceIT {

    private static final Size SIZE = Size.mebibytes(64);

    private final List<SmallDisk> disks = new ArrayList<>();
    private Cluster cluster;

    @BeforeAll
    void start() {
        assumeTrue(SmallDisk.isPossible(), "Mounting a file system takes root.");
        cluster = Cluster.ofNodes(0).capacity(null).start();
        for (String name : List.of("disk-1", "disk-2")) {
            Path directory = cluster.sandbox().root().resolve(name);
            disks.add(SmallDisk.inMemory(cluster.sandbox(), directory, 200));
            cluster.join("--disk", directory.toString());
        }
    }

    @BeforeEach
    void awaitEmptyDisks() {
        Await.until(
                "the nodes to offer their whole disks",
                () -> cluster.api().nodes().stream()
                        .map(node -> node.disks().get(0))
                        .allMatch(disk -> disk.capacityBytes().exceeds(Size.mebibytes(193))
                                && disk.freeBytes() != null
                                && disk.freeBytes().exceeds(SIZE)));
    }

    @AfterEach
    void deleteVolumes() {
        disks.forEach(SmallDisk::makeRoom);
        for (VolumeInfo info : cluster.api().volumes()) {
            Volume volume = cluster.volume(info.name().value());
            volume.detach();
            volume.delete();
        }
        cluster.set("overProvisionPercent", 100);
        awaitReserved(0);
    }

    @AfterAll
    void stop() {
        if (cluster != null) {
            cluster.nodes().forEach(Node::powerOff);
            disks.forEach(SmallDisk::close);
            cluster.close();
        }
    }

    @Test
    void theSnapshotThatWouldBreakAPromiseIsRefusedAndSoAreThoseOfAnExportAndASchedule() {
        Content busy = attached("busy");
        Content other = attached("other");
        busy.io("write -P 1 0 64M");
        busy.snapshot("first");
        awaitReserved(64 + 64 + 65);

        for (int round = 2; round <= 3; round++) {
            busy.io("write -P " + round + " 0 64M");
            OperationInfo refused = cluster.awaitEnd(busy.beginSnapshot("more"));
            assertThat(refused.reason().code()).isEqualTo(Reason.Code.NO_ROOM);
            assertThat(refused.reason().detail()).contains("needs 64Mi more", "Delete a snapshot");
        }
        Program export =
                cluster.cli("volume", "export", "busy", cluster.sandbox().root().resolve("busy.raw"));
        assertThat(export.output()).contains("no room for a temporary snapshot");
        assertThat(busy.names()).containsExactly("first");
        other.io("write -P 9 0 64M", "flush", "read -P 9 0 64M");
        assertThat(other.volume().holders()).hasSize(2);
        assertThat(other.onReplicas()).isEqualTo(other.asRead());

        cluster.succeed(cluster.api()
                .schedules()
                .set(busy.volume().name(), new ScheduleName("often"), new ScheduleRequest("5s", 1), Cluster.WAIT));
        assertThat(busy.volume()
                        .await("to show the refusal", info -> !info.conditions().isEmpty())
                        .conditions())
                .extracting(VolumeCondition::code)
                .containsExactly(VolumeCondition.Code.SCHEDULE_REFUSED);
        assertThat(metrics()).containsPattern("holdfast_schedules_refused 1\\b");

        busy.delete("first");
        busy.volume()
                .await(
                        "to take its snapshot after all",
                        info -> info.conditions().isEmpty());
        assertThat(metrics()).containsPattern("holdfast_schedules_refused 0\\b");
        busy.io("read -P 3 0 64M");
    }

    /** Last, because a node that has measured its disk while it was full offers less for a minute. */
    @Test
    @Order(Integer.MAX_VALUE)
    void deletingTheSnapshotsThatFillADiskGivesTheSpaceBack() {
        cluster.set("overProvisionPercent", 200);
        Content content = attached("data");
        content.io("write -P 1 0 32M");
        content.snapshot("a");
        content.io("write -P 2 16M 48M");
        content.snapshot("b");
        content.io("write -P 3 0 60M");
        content.snapshot("c");
        content.io("write -P 4 14M 50M");
        String now = content.asRead();
        String last = content.onReplicas("c");

        for (String name : List.of("a", "b")) {
            disks.forEach(SmallDisk::fill);
            content.delete(name);
            assertThat(content.onReplicas("c")).isEqualTo(last);
        }
        disks.forEach(SmallDisk::fill);
        content.delete("c");

        assertThat(content.volume().holders()).hasSize(2);
        assertThat(List.of(content.onReplicas(), content.asRead())).containsOnly(now);
        assertThat(content.usedBytes() >> 20).isEqualTo(64);
        awaitReserved(64);
    }

    @Test
    void aNodeTrimsItsLogsAndForgetsOnlyTheVolumesThatAreLongGone() throws IOException {
        Node node = cluster.node(1);
        VolumeInfo kept = attached("kept").volume().info();
        List<VolumeInfo> deleted = Stream.of("long-ago", "lately")
                .map(name -> {
                    Volume volume = cluster.createVolume(name, Size.mebibytes(1), 2);
                    VolumeInfo info = volume.info();
                    volume.delete();
                    return info;
                })
                .toList();
        Path log = node.directory().resolve("attachments/" + kept.attachment().id() + "/frontend.log");
        node.kill();
        Files.write(log, new byte[2 << 20], StandardOpenOption.APPEND);
        for (VolumeInfo volume : List.of(kept, deleted.get(0))) {
            Files.setLastModifiedTime(
                    node.directory().resolve("notes/" + volume.id() + ".json"),
                    FileTime.from(Instant.now().minus(Duration.ofDays(91))));
        }

        cluster.revive();

        Await.until(
                "the old records to go", () -> recordsOf(node, deleted.get(0)).isEmpty());
        Await.until("the log to be emptied", () -> log.toFile().length() < 1 << 20);
        assertThat(recordsOf(node, kept)).hasSize(4);
        assertThat(recordsOf(node, deleted.get(1))).hasSize(4);
    }

    private static List<Path> recordsOf(Node node, VolumeInfo volume) {
        return Stream.of("notes", "volumes")
                .flatMap(folder -> FileTree.children(node.directory().resolve(folder)).stream())
                .filter(file ->
                        file.getFileName().toString().startsWith(volume.id().value()))
                .toList();
    }

    private Content attached(String name) {
        Volume volume = cluster.createVolume(name, SIZE, 2);
        volume.attach(cluster.node(1));
        return new Content(volume);
    }

    private void awaitReserved(int mebibytes) {
        for (Node node : cluster.nodes()) {
            Await.until(
                    node + " to reserve " + mebibytes + " MiB",
                    () -> cluster.info(node).reservedBytes(),
                    Size.mebibytes(mebibytes)::equals);
        }
    }

    private String metrics() {
        return cluster.server().http().get("/q/metrics").body();
    }
}
