package benchmark;

import java.util.List;
import java.util.Map;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Sandbox;
import system.ring.Lan;
import system.ring.RingTimes;

/** How long it takes a fourth node, which has no replica, to join and to be removed. */
final class MembershipTimes {
    private MembershipTimes() {}

    static void measure(int rounds, Map<String, String> serverEnvironment, Report report) {
        withoutRing(rounds, serverEnvironment, report);
        if (!Lan.isPossible()) {
            report.skipped("join and removal, with a ring", Lan.NEEDS);
            return;
        }
        RingTimes times = RingTimes.measure(rounds, serverEnvironment);
        report.beside("join, with a ring", times.arrivals(), "by hand", times.joinsByHand());
        report.beside("of that, the seat", times.seats(), "by hand", times.joinsByHand());
        report.beside("removal, with a ring", times.removals(), "by hand", times.removalsByHand());
    }

    private static void withoutRing(int rounds, Map<String, String> serverEnvironment, Report report) {
        Samples joins = new Samples();
        Samples starts = new Samples();
        Samples removals = new Samples();
        Samples cordons = new Samples();
        try (Cluster cluster = Cluster.ofNodes(3)
                .withKafka()
                .serverEnvironment(serverEnvironment)
                .start()) {
            cluster.server().awaitReady();
            for (int round = 0; round < rounds; round++) {
                starts.time(() -> cluster.sandbox()
                        .run(Sandbox.holdfast("agent", "--help").toArray()));
                joins.time(cluster::join);
                Node fourth = cluster.node(cluster.nodes().size());
                cordons.time(() -> cluster.succeed(cluster.api().cluster().cordon(fourth.name(), true, Cluster.WAIT)));
                removals.time(() ->
                        cluster.succeed(cluster.api().cluster().remove(fourth.name(), false, List.of(), Cluster.WAIT)));
                fourth.powerOff();
            }
        }
        report.beside("join, without a ring", joins, "'agent --help'", starts);
        report.beside("removal, without a ring", removals, "a cordon", cordons);
    }
}
