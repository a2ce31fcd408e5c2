package dev.holdfast.agent.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Programs;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DaemonTest {
    @TempDir
    Path directory;

    @Test
    void aProcessThatIsNeverReleasedEndsWithoutRunning() throws IOException {
        ProcessId id;
        try (Daemon daemon = Daemon.hold(directory.resolve("log"), "", List.of("touch", "ran"))) {
            id = daemon.id();
        }
        Programs.eventually().until(() -> !id.alive());
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void anotherProcessWithTheSamePidIsNotKilled() throws IOException {
        try (Daemon daemon = Daemon.hold(directory.resolve("log"), "", List.of("true"))) {
            ProcessId id = daemon.id();
            new ProcessId(id.pid(), id.startTicks() - 1, id.bootId()).kill();
            new ProcessId(id.pid(), id.startTicks(), "an earlier boot").kill();
            assertThat(id.alive()).isTrue();
        }
    }
}
