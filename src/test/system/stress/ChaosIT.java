package system.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import chaos.Chaos;
import chaos.FaultKind;
import chaos.Isolation;
import chaos.WithoutFlush;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.SmallDisk;

/** The short form of {@code scripts/chaos}: each kind of fault once, on a few volumes. */
final class ChaosIT {
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    @Test
    void manyOperationsAtOnceWithoutAFaultFailNothing() {
        String report = reportOf(List.of(
                "--no-faults",
                "--seed=1",
                "--volumes=4",
                "--nodes=4",
                "--data-mib=2",
                "--write-pause-ms=100",
                "--operations=30"));

        assertThat(report)
                .containsPattern("\nfailures without a fault +0")
                .containsPattern("\n  delete-snapshot succeeded +[1-9]");
    }

    @Test
    void everyKindOfFaultLosesNothingAndLeaksNothing() {
        assumeTrue(Isolation.find().isPresent(), "Partitions need iproute2, and either root or user namespaces.");
        assumeTrue(SmallDisk.isPossible(), "Power cuts need root.");
        // Most of this seed's faults are short. Its power cut and its frozen server outlast the 10 s deadlines.
        List<String> arguments = List.of(
                "--seed=2654",
                "--volumes=4",
                "--nodes=4",
                "--write-pause-ms=100",
                "--no-rests",
                "--faults=" + FaultKind.values().length);

        String report = reportOf(arguments);
        for (FaultKind kind : FaultKind.values()) {
            assertThat(report).containsPattern("\n  " + kind + " +[1-9]");
        }
        for (String figure : List.of(
                "faults begun in an outage",
                "rebuilds compensated",
                "rebuilds completed",
                "volumes moved",
                "snapshots restored",
                "backups restored",
                "writes acknowledged")) {
            assertThat(report).containsPattern("\n" + figure + " +[1-9]");
        }
    }

    @ParameterizedTest
    @EnumSource
    @LongRun
    void aPowerCutShowsAMissingFlush(WithoutFlush flush) {
        assumeTrue(SmallDisk.isPossible(), "Power cuts need root.");

        String report = reportOf(List.of(
                "--without-flush=" + flush,
                "--only=power-cut-everywhere",
                "--seed=1",
                "--volumes=8",
                "--nodes=4",
                "--data-mib=2",
                "--faults=1"));

        assertThat(report).containsPattern("\nflushed writes lost +[1-9]");
    }

    /** The run has to pass. */
    private static String reportOf(List<String> arguments) {
        try (Sandbox sandbox = new Sandbox()) {
            Program chaos = sandbox.start(Chaos.command(List.of("-Dholdfast.testing=true"), arguments));
            try {
                assertThat(chaos.awaitExit(PATIENCE)).as(chaos::output).isZero();
            } finally {
                // Unlike the sandbox's kill, this lets it take its cluster down.
                chaos.terminate();
            }
            return chaos.output();
        }
    }
}
