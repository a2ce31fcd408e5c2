package dev.holdfast.cli.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The parts of {@code up}, with a shell script in the launcher's place. */
class LocalClusterTest {
    @TempDir
    Path temporary;

    private final StringWriter remarks = new StringWriter();
    private DataDirectory directory;

    @BeforeEach
    void makeDirectory() throws IOException {
        directory = new DataDirectory(temporary.resolve("data"));
        DirectoryLock.take(directory).close();
    }

    private Context launching(String script) throws IOException {
        Path launcher = Files.writeString(temporary.resolve("launcher"), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
        PrintWriter writer = new PrintWriter(remarks);
        return new Context(new Terminal(writer, writer), Map.of(), launcher.toString(), new StopSignal());
    }

    private ChildProgram sleeper() throws IOException {
        return new ChildProgram(launching("exec sleep 60"), directory, "node-1", List.of());
    }

    private ClusterRequest request(Integer nodes) {
        return new ClusterRequest(directory, Ports.ANY, nodes, null, null);
    }

    @Test
    void aKilledProgramIsRestartedUntilItIsReleased() throws IOException {
        ChildProgram program = sleeper();
        ProgramSupervisor supervisor = ProgramSupervisor.start(program, () -> true);
        try {
            ProcessId first =
                    await().until(program::running, Optional::isPresent).orElseThrow();
            ProcessHandle.of(first.pid()).orElseThrow().destroyForcibly();

            await().until(program::running, now -> now.isPresent() && !now.get().equals(first));
            assertThat(remarks.toString()).contains("node-1 was ended by signal 9. Restarting it.");
        } finally {
            supervisor.release();
            ProcessId.endAll(program.running().stream().toList(), Duration.ofSeconds(5));
        }
    }

    @Test
    void aStartUpMistakeIsPassedOnInTheProgramsOwnWords() throws IOException {
        try (LocalCluster cluster =
                LocalCluster.prepare(launching("echo 'holdfast: no initdb.' >&2; exit 2"), request(1))) {
            assertThatThrownBy(cluster::start)
                    .isInstanceOf(Failure.class)
                    .hasMessage("server cannot start: no initdb.");
        }
        assertThat(remarks.toString()).isEmpty();
        assertThat(RunningCluster.on(directory)).isEmpty();
    }

    @Test
    void aServerThatKeepsCrashingEndsTheStart() throws IOException {
        try (LocalCluster cluster = LocalCluster.prepare(launching("exit 1"), request(1))) {
            assertThatThrownBy(cluster::start)
                    .hasMessageContainingAll(
                            "keeps crashing", directory.log("server").toString());
        }
    }

    @Test
    void anEarlierRunsProcessIsEndedButNotOneThatTookItsPid() throws IOException {
        ChildProgram program = sleeper();
        Process process = program.start();
        try {
            ProcessId real = program.running().orElseThrow();
            Files.write(
                    directory.process("node-1"),
                    Json.write(new ProcessId(real.pid(), real.startTicks() - 1, real.bootId())));
            new Shutdown(program.context(), directory).endEarlierRun();
            assertThat(real.alive()).isTrue();

            Files.write(directory.process("node-1"), Json.write(real));
            new Shutdown(program.context(), directory).endEarlierRun();
            assertThat(real.alive()).isFalse();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void aStalePostmasterPidEndsNobody() throws IOException {
        ChildProgram program = sleeper();
        Process stranger = new ProcessBuilder("sleep", "60")
                .directory(Files.createDirectory(directory.postgres()).toFile())
                .start();
        try {
            Files.writeString(directory.postgres().resolve("postmaster.pid"), stranger.pid() + "\n");

            LocalCluster.prepare(program.context(), request(1)).close();

            assertThat(ProcessId.of(stranger.pid())).isPresent();
        } finally {
            stranger.destroyForcibly();
        }
    }

    @Test
    void aRerunKeepsItsNodesAndTheirCapacity() throws IOException {
        assertThat(ClusterSize.of(request(null))).isEqualTo(new ClusterSize(4, Size.gibibytes(20), null));

        new ClusterSize(3, Size.gibibytes(50), null).rememberIn(directory);
        Files.createDirectories(directory.node(new NodeName("node-3")));

        assertThat(ClusterSize.of(request(null))).isEqualTo(new ClusterSize(3, Size.gibibytes(50), null));
        assertThat(ClusterSize.of(request(2)).nodes()).isEqualTo(3);
        assertThat(ClusterSize.of(request(5)).nodes()).isEqualTo(5);
    }

    @Test
    void aPortInUseNamesItsFlag() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> new Ports(0, taken.getLocalPort()).requireFree())
                    .hasMessageContainingAll("port " + taken.getLocalPort(), "--kafka-port");
        }
    }

    @Test
    void onlyACrashLoopIsDelayed() {
        RestartPolicy policy = new RestartPolicy();

        assertThat(Stream.generate(
                                () -> policy.delayAfter(Duration.ofSeconds(1)).toMillis())
                        .limit(9))
                .containsExactly(0L, 0L, 0L, 500L, 1_000L, 2_000L, 4_000L, 8_000L, 8_000L);
        assertThat(policy.delayAfter(Duration.ofMinutes(1))).isZero();
        assertThat(policy.delayAfter(Duration.ofSeconds(1))).isZero();
    }
}
