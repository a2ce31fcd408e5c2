package dev.holdfast.cli.operation;

import java.time.Duration;
import picocli.CommandLine.Option;

/** The {@code --timeout} option. */
public final class TimeoutOption {
    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait. The work goes on afterwards. Default: 10m.")
    Duration limit = Duration.ofMinutes(10);

    public Duration limit() {
        return limit;
    }
}
