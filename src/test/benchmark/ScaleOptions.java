package benchmark;

import picocli.CommandLine.Option;

/** How large the cluster of the scale part grows. */
final class ScaleOptions {
    @Option(names = "--scale-nodes", description = "How many simulated nodes the large cluster has.")
    int nodes = 100;

    @Option(
            names = "--scale-volumes",
            description = "How many volumes it grows to. It is first measured at a tenth of that.")
    int volumes = 10_000;

    @Option(names = "--scale-requests", description = "How many requests of each kind are timed at each size.")
    int requests = 300;

    @Option(names = "--history-events", description = "How many events each of its oldest volumes has.")
    int historyEvents = 100_000;

    @Option(
            names = "--lost-replicas",
            description = "How many replicas the larger lost node has. The smaller has a third.")
    int lostReplicas = 300;

    @Option(names = "--losses", description = "How often a node of each size is lost.")
    int losses = 3;
}
