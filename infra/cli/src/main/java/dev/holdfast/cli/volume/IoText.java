package dev.holdfast.cli.volume;

import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.summary.IoRates;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Volumes' I/O, for people. */
final class IoText {
    private IoText() {}

    static String reads(IoRates io) {
        return phrase(io.readIops(), io.readBytesPerSecond(), io.readLatencyMicros());
    }

    static String writes(IoRates io) {
        return phrase(io.writeIops(), io.writeBytesPerSecond(), io.writeLatencyMicros());
    }

    static Table table(List<VolumeInfo> volumes) {
        return Table.of(
                volumes,
                new Table.Column<>("NAME", VolumeInfo::name),
                new Table.Column<>(
                        "NODE",
                        volume -> Optional.ofNullable(volume.attachment())
                                .map(VolumeInfo.AttachmentInfo::node)
                                .orElse(null)),
                rate("R-IOPS", IoRates::readIops),
                rate("W-IOPS", IoRates::writeIops),
                rate("READ/S", io -> new Size(io.readBytesPerSecond())),
                rate("WRITE/S", io -> new Size(io.writeBytesPerSecond())),
                rate("R-LAT", io -> latency(io.readLatencyMicros())),
                rate("W-LAT", io -> latency(io.writeLatencyMicros())),
                new Table.Column<>("USED", VolumeInfo::usedBytes),
                new Table.Column<>("SIZE", VolumeInfo::sizeBytes),
                new Table.Column<>(
                        "LIMITS", volume -> volume.limits().describe().replace(" ", "")));
    }

    private static Table.Column<VolumeInfo> rate(String name, Function<IoRates, @Nullable Object> cell) {
        return new Table.Column<>(name, volume -> {
            IoRates io = volume.io();
            return io == null ? null : cell.apply(io);
        });
    }

    private static String phrase(long iops, long bytesPerSecond, @Nullable Long micros) {
        return iops + " IOPS, " + new Size(bytesPerSecond) + "/s"
                + (micros == null ? "" : ", " + latency(micros) + " each");
    }

    private static String latency(@Nullable Long micros) {
        return micros == null
                ? ""
                : String.format(Locale.ROOT, micros < 100_000 ? "%.2fms" : "%.0fms", (double) micros / 1e3);
    }
}
