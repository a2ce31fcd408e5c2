package chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import system.harness.Sandbox;
import system.harness.SmallDisk;

/** The command line of {@code scripts/chaos}. */
@CommandLine.Command(
        name = "scripts/chaos",
        sortOptions = false,
        showDefaultValues = true,
        description = "Injects faults into a real cluster under verifying writers, and checks what is left.",
        footer = {"", "Exits with 0 if every check passed, 1 if one failed, and 2 if it could not run."})
public final class Chaos implements Callable<Integer> {
    private static final int FAILED = 1;
    private static final int UNUSABLE = 2;

    @Option(
            names = {"--faults", "--operations"},
            paramLabel = "N",
            description = "How many faults to inject, operations included.")
    int faults = 200;

    @Option(names = "--volumes", paramLabel = "N", description = "Volumes, of 512 MiB and 1 GiB in turn.")
    int volumes = 50;

    @Option(names = "--nodes", paramLabel = "N", description = "Nodes. Each volume has three replicas.")
    int nodes = 6;

    @Option(
            names = "--overlap",
            paramLabel = "N",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "How many faults may be in force at a time. Default: 3, or 8 with --no-faults.")
    Integer overlap;

    @Option(
            names = "--no-faults",
            description =
                    "Only operations, many at once and without a rest. Any crash or failed replica fails the run.")
    boolean noFaults;

    @Option(names = "--no-rests", description = "Begin each fault as soon as the one before it is over.")
    boolean noRests;

    @Option(
            names = "--seed",
            paramLabel = "N",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Chooses the faults, their order and their durations. Default: a new one.")
    long seed = ThreadLocalRandom.current().nextLong(1_000_000);

    @Option(
            names = "--only",
            paramLabel = "KIND",
            split = ",",
            description = "Only these faults: ${COMPLETION-CANDIDATES}.")
    Set<FaultKind> only;

    @Option(names = "--no-partitions", description = "Leave out the faults that need network namespaces.")
    boolean noPartitions;

    @Option(names = "--no-power-cuts", description = "Leave out power cuts and failing disks, which need root.")
    boolean noPowerCuts;

    @Option(
            names = "--without-flush",
            paramLabel = "WHOSE",
            description =
                    "Cut a flush out of a scratch copy of the product: ${COMPLETION-CANDIDATES}. The run then passes only if it finds a lost write.")
    WithoutFlush withoutFlush;

    @Option(names = "--data-mib", paramLabel = "N", description = "How much of each volume is written.")
    int dataMiB = 8;

    @Option(names = "--write-pause-ms", paramLabel = "N", description = "How long each writer rests after a write.")
    int writePauseMillis = 1_000;

    @Option(
            names = "--logs",
            paramLabel = "DIR",
            description = "Where logs and events are kept. Default: a new directory in target/chaos.")
    Path logs;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final List<String> arguments;

    private Chaos(List<String> arguments) {
        this.arguments = arguments;
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Chaos(List.of(arguments)))
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((failure, given) -> complain(failure.getMessage() + ". See --help."))
                .setExecutionExceptionHandler((failure, line, parsed) -> complain(failure.toString()))
                .execute(arguments));
    }

    /** The command that runs this program in a JVM of its own. */
    public static List<String> command(List<String> javaFlags, List<String> arguments) {
        return command(Chaos.class, javaFlags, arguments);
    }

    static List<String> command(Class<?> main, List<String> javaFlags, List<String> arguments) {
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dholdfast.root=" + System.getProperty("holdfast.root"),
                "-cp",
                System.getProperty("java.class.path"));
        return Stream.of(java, javaFlags, List.of(main.getName()), arguments)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Integer call() throws IOException {
        requireWithin("--faults", faults, 1, 1_000_000);
        requireWithin("--volumes", volumes, 1, 1_000);
        requireWithin("--nodes", nodes, Workload.REPLICAS + 1, Network.MAX_NODES);
        int lanes = Objects.requireNonNullElse(overlap, noFaults ? 8 : 3);
        requireWithin("--overlap", lanes, 1, 100);
        requireWithin("--data-mib", dataMiB, 1, 256);
        requireWithin("--write-pause-ms", writePauseMillis, 0, 2_000);
        List<FaultKind> kinds = Stream.of(FaultKind.values())
                .filter(kind -> (only == null || only.contains(kind)) && !(noPartitions && kind.isPartition()))
                .filter(kind -> !(noPowerCuts && kind.resetsNodes()))
                .filter(kind -> !noFaults || kind.isOperation())
                .toList();
        if (kinds.isEmpty()) {
            return complain("--only, --no-faults, --no-partitions and --no-power-cuts leave no kind of fault.");
        }
        boolean powerCuts = kinds.stream().anyMatch(FaultKind::resetsNodes);
        if (powerCuts && !SmallDisk.isPossible()) {
            return complain("power cuts need root and loop devices. Run with --no-power-cuts to go without.");
        }
        boolean partitions = kinds.stream().anyMatch(FaultKind::isPartition);
        if (partitions && !Isolation.isInside()) {
            return Isolation.find()
                    .map(isolation -> isolation.run(Chaos.class, arguments))
                    .orElseGet(
                            () -> complain(
                                    "partitions need iproute2, and either root or user namespaces. Run with --no-partitions to go without."));
        }
        Run.Shape shape = new Run.Shape(
                nodes, volumes, dataMiB, Duration.ofMillis(writePauseMillis), lanes, partitions, powerCuts, noFaults);
        Path directory = Files.createDirectories(logs == null ? newLogDirectory() : logs);
        System.out.printf(
                "Seed %d: %d %s on %d volumes and %d nodes.%n",
                seed, faults, noFaults ? "operations" : "faults", volumes, nodes);
        // After Ctrl-C the cluster is taken down under the checks, and what they make of that means nothing.
        Runtime.getRuntime().addShutdownHook(new Thread(System.out::close));
        List<Schedule.Entry> schedule = Schedule.draw(seed, kinds, faults).stream()
                .map(entry -> noFaults || noRests ? entry.withoutRest() : entry)
                .toList();
        boolean passed = withoutFlush == null
                ? Run.perform(shape, schedule, Path.of(Sandbox.holdfast().get(0)), directory, System.out)
                        .isEmpty()
                : noticesTheMissingFlush(shape, schedule, directory);
        System.out.println((passed ? "Passed" : "FAILED") + ". Logs and events are in " + directory + ".");
        return passed ? 0 : FAILED;
    }

    private boolean noticesTheMissingFlush(Run.Shape shape, List<Schedule.Entry> schedule, Path directory)
            throws IOException {
        try (Sandbox scratch = new Sandbox()) {
            Findings findings = Run.perform(shape, schedule, withoutFlush.build(scratch.root()), directory, System.out);
            boolean noticed = findings.haveLostWrites();
            System.out.println("The missing flush was " + (noticed ? "noticed." : "NOT NOTICED."));
            return noticed;
        }
    }

    private Path newLogDirectory() {
        String time = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString().replace(":", "");
        return Path.of(System.getProperty("holdfast.root"), "target", "chaos", time + "-seed-" + seed);
    }

    private void requireWithin(String flag, int value, int least, int most) {
        if (value < least || value > most) {
            throw new CommandLine.ParameterException(
                    new CommandLine(this), flag + " must be from " + least + " to " + most);
        }
    }

    private static int complain(String message) {
        System.err.println("chaos: " + message);
        return UNUSABLE;
    }
}
