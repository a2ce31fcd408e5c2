package simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import system.harness.LongRun;

class SimulationIT {
    private static final List<String> ENDINGS = List.of(
            "writes acknowledged",
            "orders refused by a node",
            "drops stored by an engine",
            "rotten blocks overwritten",
            "create compensated",
            "attach failed",
            "attach compensated",
            "rebuild succeeded",
            "rebuild compensated",
            "resync succeeded",
            "rejoin succeeded",
            "rejoin compensated",
            "resync compensated",
            "reconfigure failed",
            "remove-replica failed",
            "reconcile succeeded",
            "salvage succeeded",
            "delete succeeded",
            "drain succeeded",
            "drain compensated",
            "start-maintenance succeeded",
            "maintenance succeeded",
            "join succeeded",
            "join compensated",
            "remove-node succeeded",
            "upgrade succeeded",
            "upgrade compensated",
            "rollback succeeded",
            "uninstall succeeded",
            "uninstalls refused",
            "expand succeeded",
            "snapshot succeeded",
            "snapshot compensated",
            "delete-snapshot succeeded",
            "revert succeeded",
            "clone succeeded",
            "export succeeded",
            "backup succeeded",
            "backup compensated",
            "backup failed",
            "backups listed by difference",
            "delete-backup succeeded",
            "clean-up succeeded",
            "verify-backup succeeded",
            "follow succeeded",
            "promote succeeded");

    @Test
    void everyPromiseHoldsOverSeedsThatReachEveryKindOfEnding() {
        Set<String> reached = new TreeSet<>();
        for (long seed = 1; seed <= 120 || (seed <= 400 && !reached.containsAll(ENDINGS)); seed++) {
            Simulation.Result result = Simulation.run(seed);
            assertThat(result.violation())
                    .as(() -> Simulate.describe(result, 60))
                    .isNull();
            reached.addAll(result.world().counts.keySet());
        }
        assertThat(reached).containsAll(ENDINGS);
    }

    @Test
    void aSeedReplaysExactlyAndAnotherGoesDifferently() {
        List<String> history = Simulation.run(7).world().history();
        assertThat(Simulation.run(7).world().history()).isEqualTo(history);
        assertThat(Simulation.run(8).world().history()).isNotEqualTo(history);
    }

    static List<Guards.Guard> guards() {
        return Guards.ALL;
    }

    @ParameterizedTest
    @MethodSource("guards")
    void theSourceStillCompilesWithout(Guards.Guard guard, @TempDir Path scratch) throws IOException {
        Guards.compile(guard, scratch);
        assertThat(scratch).isDirectoryRecursivelyContaining("glob:**.class");
    }

    @ParameterizedTest
    @MethodSource("guards")
    @LongRun
    void itNoticesABrokenPromiseWithout(Guards.Guard guard) throws IOException {
        assertThat(Guards.runWithout(guard))
                .get()
                .extracting(Guards.Noticed::violation)
                .asString()
                .matches("P\\d+: .*");
    }
}
