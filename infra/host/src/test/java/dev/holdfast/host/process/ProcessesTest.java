package dev.holdfast.host.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ProcessesTest {
    @Test
    void aProcessIsKnownWhateverItsNameHolds(@TempDir Path directory) throws IOException {
        Path program = Files.createSymbolicLink(
                directory.resolve("a) Z (b"), Executables.find("sh").orElseThrow());
        Process process = new ProcessBuilder(program.toString()).start();
        try {
            ProcessId id = ProcessId.of(process.pid()).orElseThrow();
            assertThat(id.startTicks())
                    .isGreaterThanOrEqualTo(ProcessId.current().startTicks());
            assertThat(id.runsOtherThan(program.toString())).isFalse();
            assertThat(ProcessId.endAll(List.of(id), Duration.ofSeconds(30))).isTrue();
            assertThat(id.alive()).isFalse();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void aProgramThatPrintsTooMuchStillRunsToItsEnd() throws IOException {
        assertThat(new ProgramRunner(Duration.ofSeconds(30), 4).run("sh", "-c", "seq 100000 >&2 && exit 3"))
                .isEqualTo(new ProgramRunner.Result(3, "1\n2\n"));
    }

    @Test
    void aProgramThatHangsIsKilled() {
        assertThatThrownBy(() -> new ProgramRunner(Duration.ofMillis(100)).run("sleep", "987"))
                .hasMessageContaining("sleep did not answer");
        assertThat(ProcessHandle.current().children())
                .noneMatch(child -> child.info().commandLine().orElse("").endsWith("sleep 987"));
    }

    @Test
    void onlyMissingProgramsAreNamedWithTheirPackages() {
        assertThatThrownBy(() -> Executables.require(IllegalStateException::new, "sh", "/absent/qemu-img"))
                .hasMessage("Not on the PATH: /absent/qemu-img. On Debian, run: sudo apt-get install qemu-utils");
    }
}
