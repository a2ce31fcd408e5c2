package dev.holdfast.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.SmallDisk;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.NodeIdentity;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How the agent starts, and how it says that it cannot. */
@Timeout(120)
class CommandLineTest {
    private static final String JOIN = "--join=" + StandInServer.JOIN_TOKEN;

    @TempDir
    Path root;

    private Rig rig;

    @BeforeEach
    void startServer() throws IOException {
        rig = new Rig(root);
    }

    @AfterEach
    void stopAll() throws IOException {
        rig.close();
    }

    @Test
    void itWaitsForItsJoinFileAndNeedsItNoMoreOnceJoined() throws IOException {
        Path token = root.resolve("token");
        Node node = rig.add("a", "a", "--join-file=" + token, "--capacity=3Gi");
        Programs.eventually().until(() -> node.output().contains("no join token"));
        Files.move(
                Files.writeString(
                        root.resolve("draft"), "\uFEFF" + StandInServer.JOIN_TOKEN + "\r\n", StandardCharsets.UTF_16LE),
                token);
        DiskId disk = node.awaitReady().disk();
        Files.delete(token);

        node.restart();

        assertThat(rig.server.helloOf(node.name).disks()).containsExactly(new Disk(disk, Size.gibibytes(3)));
        assertThat(Files.getPosixFilePermissions(node.directory.resolve("node.json")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aDirectoryInUseOrOfAnotherNameClusterOrFormatIsRefused() throws IOException {
        Node node = rig.add("a").awaitReady();
        assertRefused(agent("a"), "in use");
        node.terminate();
        assertRefused(agent("b"), "belongs to node a");
        try (StandInServer other = new StandInServer()) {
            assertRefused(
                    new ProcessBuilder(Programs.agent(
                            "--name=a", "--data-dir=" + node.directory, "--server=" + other.url(), JOIN)),
                    rig.server.cluster.value());
        }
        assertThat(node.replicaServer().alive()).isTrue();

        Path record = node.directory.resolve("replica-server.json");
        Files.writeString(record, Files.readString(record).replace("\"format\":1", "\"format\":2"));
        assertRefused(agent("a"), "format 2");
    }

    @Test
    void aRefusedTokenATakenPortOrAMissingToolIsOneLine() throws IOException {
        assertRefused(agent("a", "--join=wrong"), "The token is unknown");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertRefused(agent("a", JOIN, "--nbd-port=" + taken.getLocalPort()), "already in use");
        }
        ProcessBuilder bare = agent("a", JOIN);
        bare.environment().put("PATH", root.toString());
        assertRefused(bare, "apt-get install qemu-system-common");
        assertRefused(agent("a", JOIN, "--capacity=lots"), "not a size");
        assertThat(root.resolve("a/replica-server.pid")).doesNotExist();
    }

    @Test
    void aDiskOfAnotherNodeOrWithUnknownContentsIsRefusedAndLeftAsItIs() throws IOException {
        Path theirs = root.resolve("theirs");
        rig.add("b", "b", JOIN, "--disk=" + theirs).awaitReady().terminate();
        Path unfinished = Files.writeString(theirs.resolve("tmp/unfinished"), "theirs");
        String stamp = Files.readString(theirs.resolve("disk.json"));
        Path unused = root.resolve("unused");

        assertRefused(agent("a", JOIN, "--disk=" + unused, "--disk=" + theirs), "belongs to");
        assertThat(theirs.resolve("disk.json")).hasContent(stamp);
        Files.delete(theirs.resolve("disk.json"));
        assertRefused(agent("a", JOIN, "--disk=" + theirs), "already holds");
        assertRefused(agent("a", JOIN, "--disk=" + unused, "--disk=" + unused + "/"), "overlaps");
        assertRefused(agent("a", JOIN, "--disk=" + unused + ":big"), "not a size");
        assertRefused(agent("a", JOIN, "--tag=ssd,not a tag"), "not a tag");

        assertThat(unfinished).hasContent("theirs");
        assertThat(unused).doesNotExist();
        assertThat(StateFile.read(root.resolve("a/node.json"), NodeIdentity.class)
                        .orElseThrow()
                        .clusterId())
                .as("it has not joined")
                .isNull();
    }

    @Test
    void aMountInPlaceOfTheDefaultDiskIsNamedAsTheCause() throws IOException {
        try (SmallDisk disk =
                new SmallDisk(Files.createDirectory(root.resolve("a")).resolve("disks"))) {
            assertRefused(agent("a", JOIN), disk.path + " is a file system of its own");
        }
    }

    @Test
    void itEndsWithItsParent() throws IOException {
        Process parent = new ProcessBuilder("cat").start();
        Process agent = agent("a", "--join-file=" + root.resolve("never"), "--parent-pid=" + parent.pid())
                .start();
        try {
            assertThat(agent.inputReader(UTF_8).readLine()).contains("no join token");
            parent.destroy();
            assertThat(Programs.answerOf(agent.onExit()).exitValue()).isZero();
        } finally {
            parent.destroyForcibly();
            agent.destroyForcibly();
        }
        try (DataDirectory data = DataDirectory.lock(root.resolve("a"))) {
            assertThat(data.agentPid()).doesNotExist();
        }
    }

    private ProcessBuilder agent(String name, String... options) {
        List<String> command =
                Programs.agent("--name=" + name, "--data-dir=" + root.resolve("a"), "--server=" + rig.server.url());
        command.addAll(List.of(options));
        return new ProcessBuilder(command);
    }

    private static void assertRefused(ProcessBuilder agent, String reason) {
        Programs.Exit exit = Programs.run(agent);
        assertThat(exit.err()).hasLineCount(1).contains(reason);
        assertThat(exit.code()).isEqualTo(2);
    }
}
