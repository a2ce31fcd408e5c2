package benchmark;

import org.opentest4j.TestAbortedException;
import system.harness.Sandbox;
import system.kubernetes.Kubernetes;

/** Creates of three replicas, each to its completion, beside the {@link OperatorPattern}. Neither side runs while the other is timed. */
final class Creates {
    record Figures(Callers.Outcome loaded, Samples single) {}

    private final LoadOptions options;

    Creates(LoadOptions options) {
        this.options = options;
    }

    Figures ofHoldfast(SimulatedCluster cluster) {
        return measure(
                new Callers(cluster.target(), (wire, number) -> SimulatedCluster.create(wire, "volume-" + number)),
                cluster::awaitProcessors);
    }

    void compare(Figures ours, Report report) {
        Figures theirs;
        try (Sandbox sandbox = new Sandbox();
                OperatorPattern operator = new OperatorPattern(Kubernetes.withoutControllers(sandbox))) {
            theirs = measure(
                    new Callers(operator.target(), (wire, number) -> operator.create(wire, "volume-" + number)),
                    () -> {});
        } catch (TestAbortedException e) {
            report.skipped("creates / operator pattern", e.getMessage());
            report.figure("creates a second", ours.loaded().perSecond(), "/s", "one at a time: " + ours.single());
            return;
        }
        report.atLeast(
                "creates a second / operator pattern",
                ours.loaded().perSecond() / theirs.loaded().perSecond(),
                2,
                "x",
                Report.text(
                        "%.1f/s / %.1f/s, %d in flight, %d simulated nodes",
                        ours.loaded().perSecond(), theirs.loaded().perSecond(), options.inFlight, options.nodes));
        report.timeAtMost(
                "one create's median / operator's",
                ours.single().median(),
                theirs.single().median(),
                1);
        report.timeAtMost(
                "one create's p99 / operator's",
                ours.single().p99(),
                theirs.single().p99(),
                1);
    }

    private Figures measure(Callers callers, Runnable settle) {
        callers.runFor(options.inFlight, options.warmUp());
        settle.run();
        Callers.Outcome loaded = callers.runFor(options.inFlight, options.timed());
        settle.run();
        callers.run(1, options.singles / 3);
        return new Figures(loaded, callers.run(1, options.singles).times());
    }
}
