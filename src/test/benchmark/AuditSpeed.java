package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.audit.ReplayRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Pid;
import system.harness.PlainHttp;
import system.harness.Program;
import system.harness.Sandbox;

/** Replay, one volume's history, {@code why}, export and verify, on one log and then on one ten times as long. */
final class AuditSpeed {
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final int WARM_UP = 600;
    private static final int REQUESTS = 201;
    private static final double MEGABYTE = 1e6;

    /** One command's wall time and peak resident size. */
    private record Cost(double seconds, long bytes) {
        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.0f MB in %.1f s", bytes / MEGABYTE, seconds);
        }
    }

    private record Figures(double history, double why, Cost export, Cost offline, Cost server) {}

    private final Cluster cluster;
    private final Report report;
    private final LongLog log;

    AuditSpeed(Cluster cluster, Report report) {
        this.cluster = cluster;
        this.report = report;
        this.log = new LongLog(cluster);
    }

    void measure(long events) throws IOException, SQLException {
        Figures small = at(events / 10);
        Figures large = at(events);
        compare("one volume's history, 10x the log", small.history(), large.history());
        compare("why, 10x the log", small.why(), large.why());
        compare("export's memory, 10x the log", small.export(), large.export());
        compare("offline verify's memory, 10x the log", small.offline(), large.offline());
        compare("server's memory in both, 10x the log", small.server(), large.server());
    }

    private Figures at(long events) throws IOException, SQLException {
        log.growTo(events);
        double inserts = Pgbench.insertsPerSecond(cluster, 1, 5);
        long start = System.nanoTime();
        long replayed = cluster.api()
                .audit()
                .replay(new ReplayRequest(null), progress -> {})
                .position();
        double rate = replayed * 1e9 / (System.nanoTime() - start);
        report.atLeast(
                String.format(Locale.ROOT, "replay of %,d events", replayed),
                rate / inserts,
                1,
                "x",
                String.format(Locale.ROOT, "%,.0f events/s; pgbench %,.0f inserts/s", rate, inserts));
        // What the replay left unwritten would slow down whatever comes next.
        execute("checkpoint");
        double history = median("/v1/events?limit=1000&volume=" + log.middle(), "volume.deleted");
        double why = median("/v1/audit/why/" + log.middle(), "was deleted");
        Path file = cluster.sandbox().root().resolve("export.jsonl");
        Cost export = run("audit", "export", file);
        Cost offline = run("audit", "verify", "--file", file);
        Files.delete(file);
        double verify = run("audit", "verify").seconds();
        return new Figures(
                history,
                why,
                export,
                offline,
                new Cost(verify, cluster.server().process().peakResidentBytes()));
    }

    private double median(String path, String expected) {
        PlainHttp http = cluster.server().http();
        for (int i = 0; i < WARM_UP; i++) {
            assertThat(http.get(path).body()).contains(expected);
        }
        Samples samples = new Samples();
        for (int i = 0; i < REQUESTS; i++) {
            samples.time(() -> http.get(path));
        }
        return samples.median();
    }

    /** The kernel keeps the peak only while the process lives, so it is read until then. */
    private Cost run(Object... arguments) {
        long start = System.nanoTime();
        Program program = cluster.sandbox()
                .start(
                        "cli-" + start,
                        Sandbox.holdfast(arguments),
                        Map.of(
                                "HOLDFAST_URL",
                                cluster.server().url().toString(),
                                "HOLDFAST_TOKEN",
                                cluster.server().token()));
        Pid pid = program.pid().orElseThrow();
        long[] peak = {0};
        Await.until(
                "the command's end",
                PATIENCE,
                Duration.ofMillis(50),
                () -> {
                    try {
                        peak[0] = pid.peakResidentBytes();
                    } catch (NoSuchElementException ended) {
                        // The last reading stands.
                    }
                    return program.isAlive();
                },
                alive -> !alive);
        program.succeed();
        return new Cost((System.nanoTime() - start) / 1e9, peak[0]);
    }

    private void compare(String what, double small, double large) {
        report.atMost(
                what,
                large / small,
                1.5,
                "x",
                String.format(Locale.ROOT, "%.2f ms, then %.2f ms", small * 1e3, large * 1e3));
    }

    private void compare(String what, Cost small, Cost large) {
        report.atMost(what, (double) large.bytes() / small.bytes(), 1.2, "x", small + ", then " + large);
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = cluster.server().database().connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
