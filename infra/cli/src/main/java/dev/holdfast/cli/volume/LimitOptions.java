package dev.holdfast.cli.volume;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Limits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that limit a volume's I/O. */
final class LimitOptions {
    @Option(
            names = "--limit-iops",
            paramLabel = "N",
            description = "The most reads and writes a second, together. 0 is no limit.")
    @Nullable
    Long iops;

    @Option(
            names = "--limit-bytes-per-second",
            paramLabel = "SIZE",
            description = "The most bytes a second, such as 50Mi. 0 is no limit.")
    @Nullable
    Size bytesPerSecond;

    boolean given() {
        return iops != null || bytesPerSecond != null;
    }

    /** A limit that was not given stays as it is. Null if neither was given. */
    @Nullable
    Limits over(Limits old) {
        return given()
                ? new Limits(
                        iops == null ? old.iops() : iops,
                        bytesPerSecond == null ? old.bytesPerSecond() : bytesPerSecond)
                : null;
    }
}
