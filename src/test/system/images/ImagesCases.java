package system.images;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TokenRequest;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TokenName;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.Volume;

/** Import and export by the command line. The first node serves by TLS, and the second in the clear. */
public final class ImagesCases {
    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_TAGGED_NODES;

    private final Cluster cluster = SHARED.get();
    private final Sandbox sandbox = cluster.sandbox();
    private final Path files = Unchecked.get(() -> Files.createTempDirectory(sandbox.root(), "images"));
    private final Path raw = files.resolve("disk.img");

    @BeforeEach
    void makeASparseImage() throws IOException {
        byte[] data = new byte[1 << 20];
        try (RandomAccessFile file = new RandomAccessFile(raw.toFile(), "rw")) {
            for (long mebibyte : List.of(0L, 77L, 255L)) {
                new Random(mebibyte).nextBytes(data);
                file.seek(mebibyte << 20);
                file.write(data);
            }
        }
    }

    @Test
    void anImageGoesInAndComesOutWithItsBytesAndItsHoles() throws IOException {
        Path packed = files.resolve("json:a,b=c: größer.qcow2");
        sandbox.run("qemu-img", "convert", "-c", "-f", "raw", "-O", "qcow2", raw, packed);

        cluster.cli("volume", "import", "data", packed, "--replicas", 2).succeed();

        Volume volume = cluster.volume("data");
        assertThat(volume.info().sizeBytes()).isEqualTo(Size.mebibytes(256));
        assertThat(volume.awaitHealthy().replicas())
                .hasSize(2)
                .allSatisfy(replica -> assertSparseCopy("qcow2", volume.file(replica)));

        String uri = volume.attach(cluster.node(2));
        cluster.cli("snapshot", "create", "data", "first").succeed();
        sandbox.run("qemu-io", "-f", "raw", "-c", "write -P 9 100M 64k", "-c", "flush", uri);
        cluster.cli("volume", "export", "data@first", files.resolve("nbd:first,x.qcow2"))
                .succeed();
        assertSparseCopy("qcow2", files.resolve("nbd:first,x.qcow2"));

        assertThat(cluster.cli("volume", "export", "data", packed).output()).contains("--force");
        assertSparseCopy("qcow2", packed);
        cluster.cli("volume", "export", "data", packed, "--format", "raw", "--force")
                .succeed();
        sandbox.run("qemu-io", "-f", "raw", "-c", "write -P 9 100M 64k", raw);
        assertSparseCopy("raw", packed);
        assertThat(FileTree.children(files)).hasSize(3);
        Await.until("the temporary snapshot to go", () -> volume.info().snapshotCount() == 1);
    }

    @Test
    void commandsSayWhatTheyDidAndTheHistoryWhoAskedAndWhy() {
        Volume volume = cluster.createVolume("told", Size.mebibytes(1), 1);
        cluster.createVolume("taken", Size.mebibytes(1), 1);
        cluster.succeed(cluster.api().snapshots().take(volume.name(), new SnapshotName("backup"), Cluster.WAIT));
        assertFails(4, "The name backup is taken", "snapshot", "create", "told", "backup");
        assertFails(4, "The name taken is taken", "volume", "create", "taken", "--size", "1Mi", "--replicas", 1);
        assertFails(4, "The name taken is taken", "volume", "clone", "told", "taken");
        assertFails(4, "The name taken is taken", "volume", "import", "taken", raw);
        assertFails(
                4,
                "too late to cancel",
                "operation",
                "cancel",
                volume.operations(OperationKind.CREATE).get(0).id());
        assertFails(2, "cannot be standard input or output", "volume", "export", "told", "-");
        assertThat(cluster.cli("volume", "update", "told", "--remove-label", "absent")
                        .succeed())
                .contains("like that already");

        cluster.cli("volume", "export", "told", files.resolve("-"), "--reason", "legal hold 9")
                .succeed();
        assertThat(files.resolve("-")).hasSize(1 << 20);
        String why = cluster.cli("why", "told").succeed().replaceAll("\\s+", " ");
        assertThat(why).containsPattern("admin asked to export [^.]* with the reason \"legal hold 9\"");
        assertThat(Pattern.compile("\"[^\"]*\"").matcher(why).results().map(MatchResult::group))
                .containsOnly("\"legal hold 9\"");
        assertThat(volume.operations(OperationKind.SNAPSHOT))
                .extracting(OperationInfo::note)
                .containsOnlyNulls();

        volume.delete();
        assertThat(volume.events("volume.deleted"))
                .singleElement()
                .matches(event -> !event.actor().isPerson());
        assertThat(cluster.cli("events", "--volume", "told", "--type", "volume.deleted")
                        .succeed())
                .containsPattern("told +admin +volume.deleted");
    }

    private void assertFails(int status, String words, Object... arguments) {
        Program failed = cluster.cli(arguments);
        assertThat(failed.output()).contains(words);
        assertThat(failed.awaitExit()).isEqualTo(status);
    }

    @Test
    void anOperatorImportsByTlsAndAnInterruptedImportLeavesNothing() throws IOException {
        String operator = cluster.api()
                .tokens()
                .create(new TokenRequest(new TokenName("ci"), "operator", null), null)
                .token();
        String request = "{\"size\": \"1Mi\", \"replicaCount\": 1, \"from\": {\"image\": true}}";

        Pid server = cluster.node(1).replicaServer();
        // This stops the node just as the copy begins, so that the interruption meets it.
        Path held = Files.createDirectory(files.resolve("held"));
        Path gate = Files.writeString(
                held.resolve("qemu-img"),
                "#!/bin/sh\n[ \"$1\" = convert ] && kill -STOP " + server.value()
                        + "\nPATH=${PATH#*:} exec qemu-img \"$@\"\n");
        assertThat(gate.toFile().setExecutable(true)).isTrue();
        Program importing = sandbox.start(
                "import",
                Sandbox.holdfast("volume", "import", "data", raw, "--replicas", 1, "--node-tag", "node-1"),
                Map.of(
                        "HOLDFAST_URL",
                        cluster.server().url().toString(),
                        "HOLDFAST_TOKEN",
                        operator,
                        "PATH",
                        held + ":" + System.getenv("PATH")));
        Await.until("the copy to begin", () -> {
            importing.requireAlive();
            return server.isFrozen();
        });

        OperationInfo create = cluster.volume("data").awaitRunning(OperationKind.CREATE);
        String key = cluster.api().snapshots().transferKey(create.id()).key();

        assertThat(sandbox.processes())
                .noneMatch(process -> FileTree.text(Path.of("/proc/" + process.value() + "/cmdline"))
                        .contains(key));
        assertThat(cluster.server()
                        .http()
                        .send("PUT", "/v1/volumes/data", request)
                        .at("/code"))
                .isEqualTo("name-taken");

        importing.process().destroy();
        Await.until(
                "the cancellation",
                () -> cluster.api().operation(create.id(), Duration.ZERO).reason() != null);
        server.thaw();
        assertThat(importing.awaitExit()).isEqualTo(130);
        cluster.awaitNoLeaks();
        assertThat(cluster.api().volumes()).isEmpty();
        assertThat(FileTree.children(sandbox.root()))
                .noneMatch(path -> path.toString().contains("holdfast-key"));
        assertThat(cluster.api().events(null).toString() + importing.output()).doesNotContain(key);
    }

    @Test
    void anImageThatTurnsOutDamagedInMidCopyLeavesNoVolume() throws IOException {
        Path packed = files.resolve("disk.qcow2");
        sandbox.run("qemu-io", "-f", "raw", "-c", "write -P 5 255M 1M", raw);
        sandbox.run("qemu-img", "convert", "-c", "-f", "raw", "-O", "qcow2", raw, packed);
        try (RandomAccessFile file = new RandomAccessFile(packed.toFile(), "rw")) {
            // The last clusters are compressed, and no check looks into those.
            file.seek(file.length() - 1024);
            file.write(new byte[1024]);
        }

        Program failed = cluster.cli("volume", "import", "data", packed, "--replicas", 1, "--node-tag", "node-2");

        assertThat(failed.output()).contains("The copy failed");
        assertThat(failed.awaitExit()).isEqualTo(1);
        assertThat(cluster.api().volumes()).isEmpty();
    }

    private void assertSparseCopy(String format, Path copy) {
        sandbox.run("qemu-img", "compare", "--force-share", "-f", "raw", "-F", format, raw, copy);
        assertThat(Long.parseLong(sandbox.run("stat", "-c", "%b", copy).strip()) * 512)
                .as("the space that %s takes", copy)
                .isLessThan(8 << 20);
    }
}
