package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import system.harness.LongRun;

/** The scale part, at a small size. It asks for its figures, and not that they are good. */
final class BenchmarkIT {
    @Test
    @LongRun
    void theScalePartRunsToItsEndAndAnIdleClusterWritesNothing() throws IOException, SQLException {
        Benchmark benchmark = CommandLine.populateCommand(
                new Benchmark(),
                "--only=SCALE",
                "--scale-nodes=8",
                "--scale-volumes=200",
                "--scale-requests=15",
                "--history-events=600",
                "--lost-replicas=9",
                "--losses=1");
        ByteArrayOutputStream printed = new ByteArrayOutputStream();

        benchmark.measure(new Report(new PrintStream(printed, true, StandardCharsets.UTF_8)));

        assertThat(printed.toString(StandardCharsets.UTF_8))
                .contains("load of 600 events", "a create, 10x the volumes", "server's peak memory, at scale")
                .containsPattern("events written while idle +0.00 +met");
    }
}
