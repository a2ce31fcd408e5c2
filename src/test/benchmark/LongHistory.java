package benchmark;

import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The first command after a restart on volumes with long histories, beside the first on volumes that are new. */
final class LongHistory {
    private static final int OLD = 3;
    private static final int NEW_PER_OLD = 7;

    /** Volumes that are loaded first, with enough events for a checkpoint, so that the JVM has seen both ways of loading. */
    private static final int WARM_UP = 20;

    private static final int WARM_UP_CHANGES = 10;

    private final SimulatedCluster cluster;
    private final int events;
    private int label;

    /** A history is copies of one real change of labels. A real command ends it, as one would have ended a real history. */
    LongHistory(SimulatedCluster cluster, int events) throws SQLException {
        this.cluster = cluster;
        this.events = events;
        try (Wire wire = new Wire(cluster.target())) {
            Stream.of(named("old", OLD), named("new", OLD * NEW_PER_OLD), named("warm", WARM_UP))
                    .flatMap(List::stream)
                    .forEach(name -> SimulatedCluster.create(wire, name));
            Collections.nCopies(WARM_UP_CHANGES, named("warm", WARM_UP))
                    .forEach(names -> names.forEach(name -> relabel(wire, name)));
        }
        for (String name : named("old", OLD)) {
            try (Wire wire = new Wire(cluster.target())) {
                LongLog log = LongLog.repeating(cluster.real(), () -> relabel(wire, name));
                cluster.awaitProcessors();
                log.growTo(log.size() + events);
            }
            try (Wire wire = new Wire(cluster.target())) {
                relabel(wire, name);
            }
        }
    }

    /** The server has to have been restarted since the last call. */
    void measure(int volumes, Report report) {
        Samples young = new Samples();
        Samples old = new Samples();
        try (Wire wire = new Wire(cluster.target())) {
            named("warm", WARM_UP).forEach(name -> relabel(wire, name));
            Iterator<String> next = named("new", OLD * NEW_PER_OLD).iterator();
            for (String name : named("old", OLD)) {
                for (int i = 0; i < NEW_PER_OLD; i++) {
                    young.time(() -> relabel(wire, next.next()));
                }
                old.time(() -> relabel(wire, name));
            }
        }
        report.atMost(
                Report.text("load of %,d events / a new volume", events),
                old.median() / young.median(),
                1.5,
                "x",
                Report.text("%s / %s, among %,d volumes", old, young, volumes));
    }

    private void relabel(Wire wire, String name) {
        SimulatedCluster.relabel(wire, name, label++);
    }

    private static List<String> named(String prefix, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> prefix + "-" + number)
                .toList();
    }
}
