package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.summary.IoRates;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast top}. */
@Command(
        name = "top",
        description = "Show the attached volumes' I/O, the busiest first. In a terminal, it refreshes until Ctrl-C.",
        footer = {"%nExamples:", "  holdfast top --sort latency", "  holdfast top --node node-1 -o json"})
public final class TopCommand implements Runnable {
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);

    enum SortKey {
        IOPS,
        BYTES,
        LATENCY,
        USED,
        NAME
    }

    private final Context context;

    @Option(names = "--sort", paramLabel = "KEY", description = "iops (the default), bytes, latency, used or name.")
    SortKey sort = SortKey.IOPS;

    @Option(names = "--node", paramLabel = "NODE", description = "Only those attached to this node.")
    @Nullable
    NodeName node;

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "Only those with these labels, as for volume list.")
    @Nullable
    List<Selector> selectors;

    @Option(
            names = "--interval",
            paramLabel = "TIME",
            description = "The time between refreshes, from 1s. Default: 2s.")
    Duration interval = Duration.ofSeconds(2);

    @Option(names = "--once", description = "Print one table, even in a terminal.")
    boolean once;

    @Mixin
    ClientOptions options = new ClientOptions();

    public TopCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
            throw Failure.badInput("Nodes report once a second. Give an --interval of 1s or more.");
        }
        Connection connection = options.connect(context);
        NodeName wanted = node;
        if (wanted != null) {
            // A misspelt node must not look like an idle one.
            connection.call(client -> client.node(wanted));
        }
        Terminal terminal = context.terminal();
        if (once || !terminal.isScreen() || !options.output().isTable()) {
            options.output().showAll(terminal, read(connection), IoText::table);
            return;
        }
        while (true) {
            List<VolumeInfo> volumes = read(connection);
            String heading = Instant.now().truncatedTo(ChronoUnit.SECONDS) + "  " + volumes.size() + " attached, by "
                    + TypeNames.spell(sort) + ". Ctrl-C ends.";
            terminal.redraw(Stream.concat(Stream.of(heading, ""), IoText.table(volumes).lines().stream())
                    .toList());
            context.stop().pause(interval);
        }
    }

    /** They come by name, which the sort keeps among equals. */
    private List<VolumeInfo> read(Connection connection) {
        return Selector.select(selectors, connection.call(HoldfastClient::attachedVolumes), VolumeInfo::labels).stream()
                .filter(volume -> node == null
                        || (volume.attachment() != null
                                && volume.attachment().node().equals(node)))
                .sorted(Comparator.comparingLong(this::weight).reversed())
                .toList();
    }

    /** One that has not been measured comes last. */
    private long weight(VolumeInfo volume) {
        Optional<IoRates> rates = Optional.ofNullable(volume.io());
        Optional<Long> weight =
                switch (sort) {
                    case IOPS -> rates.map(io -> io.readIops() + io.writeIops());
                    case BYTES -> rates.map(io -> io.readBytesPerSecond() + io.writeBytesPerSecond());
                    case LATENCY ->
                        rates.map(io -> Math.max(
                                requireNonNullElse(io.readLatencyMicros(), 0L),
                                requireNonNullElse(io.writeLatencyMicros(), 0L)));
                    case USED -> Optional.ofNullable(volume.usedBytes()).map(Size::bytes);
                    case NAME -> Optional.empty();
                };
        return weight.orElse(-1L);
    }
}
