package dev.holdfast.system.benchmark;

import java.sql.SQLException;

/** The first command after a restart on a volume with a long history, beside the first on volumes that are new. */
final class LongHistory {
    private static final String OLD = "old";
    private static final int WARM_UP = 40;
    private static final int TIMED = 21;

    private final SimulatedCluster cluster;
    private final int events;
    private int label;

    /** The history is copies of one real change of labels. A real command ends it, as one would have ended a real history. */
    LongHistory(SimulatedCluster cluster, int events) throws SQLException {
        this.cluster = cluster;
        this.events = events;
        try (Wire wire = new Wire(cluster.target())) {
            SimulatedCluster.create(wire, OLD);
            for (int i = 0; i < WARM_UP + TIMED; i++) {
                SimulatedCluster.create(wire, "new-" + i);
            }
            LongLog log = LongLog.repeating(cluster.real(), () -> SimulatedCluster.relabel(wire, OLD, label++));
            cluster.awaitProcessors();
            log.growTo(log.size() + events);
        }
        try (Wire wire = new Wire(cluster.target())) {
            SimulatedCluster.relabel(wire, OLD, label++);
        }
    }

    /** The server has to have been restarted since the last call. */
    void measure(int volumes, Report report) {
        Samples young = new Samples();
        Samples old = new Samples();
        try (Wire wire = new Wire(cluster.target())) {
            for (int i = 0; i < WARM_UP + TIMED; i++) {
                String name = "new-" + i;
                (i < WARM_UP ? new Samples() : young).time(() -> SimulatedCluster.relabel(wire, name, label++));
            }
            old.time(() -> SimulatedCluster.relabel(wire, OLD, label++));
        }
        report.atMost(
                Report.text("load of %,d events / a new volume", events),
                old.median() / young.median(),
                1.5,
                "x",
                Report.text("%s / %s, among %,d volumes", old, young, volumes));
    }
}
