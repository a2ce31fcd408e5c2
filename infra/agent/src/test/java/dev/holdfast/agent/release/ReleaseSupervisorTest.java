package dev.holdfast.agent.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.agent.process.SupervisorProtocol;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ReleaseSupervisorTest {
    @TempDir
    Path root;

    /** An agent that runs, and never gets as far as the control plane. */
    public static final class Stuck {
        public static void main(String[] arguments) throws InterruptedException {
            Thread.currentThread().join();
        }
    }

    @Test
    void aReleaseWhoseAgentHangsIsKilledAndTheLastOneRunsAgain() throws IOException {
        Release stuck =
                Release.make(root.resolve("stuck"), new Version("1.4.0"), jarOf(Stuck.class), Path.of("/bin/true"));
        OrderId order = OrderId.next(Ids.secure());
        new ReleaseRecord(
                        null,
                        new ReleaseRecord.Trial(stuck.directory().toString(), order, ReleaseRecord.Phase.REQUESTED),
                        null)
                .write(root);

        int status = new ReleaseSupervisor(
                        root, dev.holdfast.agent.Main.class, List.of("--version"), "1.3.0", Duration.ofSeconds(1))
                .run(new InstalledReleases(root), null);

        assertThat(status).as("that of the supervisor's own agent").isZero();
        assertThat(ReleaseRecord.read(root))
                .isEqualTo(new ReleaseRecord(
                        null, null, new ReleaseRecord.Failure(order, "Its agent did not start within 1 s.")));
        assertThat(ProcessHandle.current().children())
                .noneMatch(child -> child.info()
                        .commandLine()
                        .orElse("")
                        .contains(stuck.directory().toString()));
    }

    @Test
    void anAgentIsWatchedForItsHeartbeatDuringItsTrialAndNotAfterIt() throws IOException {
        ReleaseSupervisor supervisor =
                new ReleaseSupervisor(root, dev.holdfast.agent.Main.class, List.of(), "1.3.0", Duration.ofMillis(300));
        Process silent = new ProcessBuilder("cat").start();
        try {
            assertThat(supervisor.fallsSilent(silent)).isFalse();

            new ReleaseRecord(
                            null,
                            new ReleaseRecord.Trial(null, OrderId.next(Ids.secure()), ReleaseRecord.Phase.STARTED),
                            null)
                    .write(root);
            SupervisorProtocol.writeHeartbeat(root);
            assertThat(supervisor.fallsSilent(silent)).isTrue();
        } finally {
            silent.destroy();
        }
    }

    @Test
    void aNodeThatWasUpgradedDoesNotRunWithoutASupervisor() throws IOException {
        ReleaseSupervisor.requireNotNeeded(root);
        new ReleaseRecord("/opt/releases/1.4.0", null, null).write(root);

        assertThatThrownBy(() -> ReleaseSupervisor.requireNotNeeded(root))
                .hasMessageContainingAll("/opt/releases/1.4.0", "--releases");
    }

    private Path jarOf(Class<?> main) throws IOException {
        java.util.jar.Manifest manifest = new java.util.jar.Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Main-Class", main.getName());
        String entry = main.getName().replace('.', '/') + ".class";
        try (var out = new java.util.jar.JarOutputStream(Files.newOutputStream(root.resolve("stuck.jar")), manifest);
                InputStream in = main.getResourceAsStream("/" + entry)) {
            out.putNextEntry(new java.util.jar.JarEntry(entry));
            in.transferTo(out);
        }
        return root.resolve("stuck.jar");
    }
}
