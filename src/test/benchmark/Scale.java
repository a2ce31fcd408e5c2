package benchmark;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import system.harness.Database;
import system.harness.Server;
import system.harness.Unchecked;

/** One cluster of simulated nodes at two sizes. The server is restarted and warmed up alike at each, so that its age favours neither. */
final class Scale {
    private static final double WITHIN = 1.5;
    private static final int GROWERS = 100;
    private static final int WARMERS = 4;
    private static final int RESTARTS = 3;

    /** Longer than any of an agent's intervals, and than the silence that makes a node unreachable. */
    private static final Duration IDLE = Duration.ofSeconds(12);

    private record Figures(Samples restarts, Map<String, Double> medians) {}

    private final SimulatedCluster cluster;
    private final ScaleOptions options;
    private final Report report;
    private final Callers creates;
    private final Random random = new Random(1);
    private final AtomicInteger label = new AtomicInteger();
    private int volumes;
    private long peakBytes;

    Scale(SimulatedCluster cluster, ScaleOptions options, Report report) {
        this.cluster = cluster;
        this.options = options;
        this.report = report;
        this.creates =
                new Callers(cluster.target(), (wire, number) -> SimulatedCluster.create(wire, "volume-" + number));
    }

    void measure() throws SQLException {
        while (cluster.nodes().size() < options.nodes) {
            cluster.join();
        }
        Figures small = measureAt(options.volumes / 10);
        Figures large = measureAt(options.volumes);
        large.medians()
                .forEach((what, time) -> report.timeAtMost(
                        what + ", 10x the volumes", time, small.medians().get(what), WITHIN));
        report.atMost(
                "restart, 10x the volumes",
                large.restarts().median() / small.restarts().median(),
                WITHIN,
                "x",
                large.restarts() + " / " + small.restarts());
        measureIdle();
        measureLongHistories();
        new NodeLoss(cluster).measure(options.lostReplicas, options.losses, report);
        notePeak();
        report.atMost(
                "server's peak memory, at scale",
                peakBytes / 1e6,
                1000,
                "MB",
                Report.text("%,d volumes, %d simulated nodes, with Kafka", volumes, options.nodes));
    }

    /** The last of the volumes are those whose creation is timed. */
    private Figures measureAt(int size) {
        int singles = Math.max(1, Math.min(options.requests / 3, size / 4));
        grow(size - 2 * singles - volumes);
        Samples restarts = new Samples();
        for (int i = 0; i < RESTARTS; i++) {
            restart(restarts);
        }
        Map<String, Callers> kinds = warmUp();
        creates.run(WARMERS, singles);
        cluster.awaitProcessors();
        Map<String, Double> medians = new LinkedHashMap<>();
        kinds.forEach((what, kind) ->
                medians.put(what, kind.run(1, options.requests).times().median()));
        medians.put("a create", creates.run(1, singles).times().median());
        volumes += 2 * singles;
        report.figure(Report.text("live heap at %,d volumes", size), liveHeapBytes() / 1e6, "MB", "");
        return new Figures(restarts, medians);
    }

    /** After both sizes, between which their events would hide that the log grows tenfold. */
    private void measureLongHistories() throws SQLException {
        LongHistory history = new LongHistory(cluster, options.historyEvents);
        restart(new Samples());
        warmUp();
        cluster.awaitProcessors();
        history.measure(volumes, report);
    }

    /** Returns each kind of request that it has sent. */
    private Map<String, Callers> warmUp() {
        Map<String, Callers> kinds = new LinkedHashMap<>();
        kinds.put(
                "a command",
                new Callers(
                        cluster.target(),
                        (wire, number) -> SimulatedCluster.relabel(wire, anyVolume(), label.incrementAndGet())));
        kinds.put(
                "a volume's read",
                new Callers(
                        cluster.target(),
                        (wire, number) -> wire.get("/v1/volumes/" + anyVolume()).require(200)));
        kinds.put(
                "a page of 50",
                new Callers(
                        cluster.target(),
                        (wire, number) -> wire.get("/v1/volumes?limit=50&after=" + anyVolume())
                                .require(200)));
        kinds.values().forEach(kind -> kind.run(WARMERS, 2 * options.requests));
        return kinds;
    }

    private void grow(int more) {
        Database database = cluster.server().database();
        long events = database.eventCount();
        long bytes = storedBytes();
        double rate = creates.run(GROWERS, more).perSecond();
        volumes += more;
        cluster.awaitProcessors();
        report.figure(
                Report.text("growing to %,d volumes", volumes),
                rate,
                "/s",
                Report.text(
                        "%.1f events and %.1f kB of database each",
                        (database.eventCount() - events) / (double) more, (storedBytes() - bytes) / 1e3 / more));
    }

    /** From the start of the process, after a clean stop, until it is ready. */
    private void restart(Samples time) {
        notePeak();
        Server server = cluster.server();
        server.stop();
        time.time(() -> {
            server.start();
            server.awaitReady();
        });
    }

    private void measureIdle() {
        Database database = cluster.server().database();
        cluster.awaitProcessors();
        long events = database.eventCount();
        Duration used = processorTime();
        Unchecked.run(() -> Thread.sleep(IDLE.toMillis()));
        report.atMost(
                "events written while idle",
                (double) (database.eventCount() - events),
                0,
                "",
                Report.text(
                        "in %d s, while the server used %.2f cores",
                        IDLE.toSeconds(), processorTime().minus(used).toMillis() / (double) IDLE.toMillis()));
    }

    private Duration processorTime() {
        return ProcessHandle.of(cluster.server().process().value())
                .flatMap(server -> server.info().totalCpuDuration())
                .orElseThrow();
    }

    /** The histogram follows a full collection, and ends with the total. */
    private long liveHeapBytes() {
        String histogram = cluster.real()
                .sandbox()
                .run(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd"),
                        cluster.server().process().value(),
                        "GC.class_histogram")
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    private long storedBytes() {
        return Long.parseLong(cluster.server()
                .database()
                .column("select pg_database_size(current_database())")
                .get(0));
    }

    private void notePeak() {
        peakBytes = Math.max(peakBytes, cluster.server().peakResidentBytes());
    }

    private String anyVolume() {
        return "volume-" + random.nextInt(volumes);
    }
}
