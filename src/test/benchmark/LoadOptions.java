package benchmark;

import java.time.Duration;
import picocli.CommandLine.Option;

/** How hard and how long the parts with simulated nodes work. */
final class LoadOptions {
    @Option(names = "--warm-up-seconds", description = "How long creates and commands run before they are timed.")
    int warmUpSeconds = 60;

    @Option(names = "--load-seconds", description = "How long creates and commands are timed.")
    int loadSeconds = 12;

    @Option(names = "--load-nodes", description = "How many simulated nodes take the creates.")
    int nodes = 10;

    @Option(names = "--in-flight", description = "How many creates are under way at once.")
    int inFlight = 200;

    @Option(names = "--single-creates", description = "How many creates are timed one at a time.")
    int singles = 300;

    @Option(names = "--callers", description = "How many callers send commands, and how many clients pgbench has.")
    int callers = 32;

    Duration warmUp() {
        return Duration.ofSeconds(warmUpSeconds);
    }

    Duration timed() {
        return Duration.ofSeconds(loadSeconds);
    }
}
