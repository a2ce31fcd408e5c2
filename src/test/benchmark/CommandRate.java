package benchmark;

import java.io.IOException;
import java.sql.SQLException;
import system.harness.Database;

/** Changes of a volume's labels, each until the views show it, beside {@link Pgbench} with as many clients on the same database. */
final class CommandRate {
    private static final int VOLUMES_PER_CALLER = 8;

    private CommandRate() {}

    static void measure(SimulatedCluster cluster, LoadOptions options, Report report) throws IOException, SQLException {
        int volumes = options.callers * VOLUMES_PER_CALLER;
        new Callers(cluster.target(), (wire, number) -> SimulatedCluster.create(wire, "labelled-" + number))
                .run(options.callers, volumes);
        Callers callers = new Callers(
                cluster.target(),
                (wire, number) -> SimulatedCluster.relabel(wire, "labelled-" + number % volumes, number));
        callers.runFor(options.callers, options.warmUp().dividedBy(2));
        cluster.awaitProcessors();
        Database database = cluster.server().database();
        long before = database.eventCount();
        Callers.Outcome ours = callers.runFor(options.callers, options.timed());
        Samples catchingUp = new Samples();
        catchingUp.time(cluster::awaitProcessors);
        double eventsEach =
                (database.eventCount() - before) / (double) ours.times().count();
        double inserts = Pgbench.insertsPerSecond(cluster.real(), options.callers, options.loadSeconds);
        report.atLeast(
                "commands a second / pgbench",
                ours.perSecond() / inserts,
                0.15,
                "x",
                Report.text(
                        "%,.0f/s of %.1f events each / %,.0f inserts/s, %d callers; the processors ended %.1f s later",
                        ours.perSecond(), eventsEach, inserts, options.callers, catchingUp.median()));
    }
}
